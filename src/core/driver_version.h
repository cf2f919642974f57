#pragma once

// The newest CUDA that the driver serves, as 12040 for 12.4, or zero if there is no driver.
int opgen_driver_version(void);
