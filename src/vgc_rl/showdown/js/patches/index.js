// Makes the simulator faster, in this process only, without changing its output.
"use strict";

const { installEventIndex } = require("./event-index");
const { installEventShortcuts } = require("./event-shortcuts");
const { installHandlerOrder } = require("./handler-order");
const { installLookupCaches } = require("./lookup-caches");
const { installMoveCopies } = require("./move-copies");
const { installPokemonShape } = require("./pokemon-shape");
const { installQuickAnswers } = require("./quick-answers");

function installPatches() {
  installEventIndex();
  installEventShortcuts();
  installHandlerOrder();
  installLookupCaches();
  installMoveCopies();
  installPokemonShape();
  installQuickAnswers();
}

module.exports = { installPatches };
