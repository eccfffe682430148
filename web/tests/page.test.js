// The page in headless Chromium, against the real server on loopback. The files share one browser
// and one server, and so run in one process.

import "./keeping.js";
import "./exchanging.js";
import "./playing.js";
import "./analysing.js";
import "./variants.js";
import "./inventing.js";
import "./learning.js";
import "./exploring.js";
import "./watching.js";
import "./reporting.js";
import "./input.js";
import "./server.js";
import "./publishing.js";
