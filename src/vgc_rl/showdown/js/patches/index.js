// Makes the simulator faster, in this process only, without changing a line that it writes.
"use strict";

const { installEventIndex } = require("./event-index");
const { installEventShortcuts } = require("./event-shortcuts");
const { installLookupCaches } = require("./lookup-caches");
const { installMoveCopies } = require("./move-copies");

function installPatches() {
  installEventIndex();
  installEventShortcuts();
  installLookupCaches();
  installMoveCopies();
}

module.exports = { installPatches };
