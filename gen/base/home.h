// The folders that come with the generator.
#pragma once

const char *template_folder(void);
const char *include_folder(void);
const char *installed_lists_folder(void);
const char *cmake_folder(void); // which only an installation has
