// Which release this is, and which commit it was built from.
#pragma once

#define ENGINE_NAME "Glissade"
#define ENGINE_VERSION "2.0"

// Such as "1.1-dev 1a2b3c4", or "1.1-dev 1a2b3c4-dirty" if files had been edited since that commit.
// The release alone where the commit is unknown.
const char *engine_version(void);
