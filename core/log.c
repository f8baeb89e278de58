#include <hal/hal.h>
