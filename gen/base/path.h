// The names of files.
#pragma once

// Each leaves out the other. The first keeps its last slash, so that a name can follow.
const char *folder_of(const char *path);
const char *base_name(const char *path);

// The way from a folder to a file. Neither need exist yet.
const char *relative_path(const char *folder, const char *file);
