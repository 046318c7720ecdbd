// Asks the simulator about every choice that could be typed, without playing any.
"use strict";

const { battleById } = require("./battles");

const CANDIDATES = [
  "pass",
  ...[1, 2, 3, 4].map((place) => `switch ${place}`),
  ...[1, 2, 3, 4].flatMap((move) =>
    ["", " 1", " 2", " -1", " -2"].flatMap((target) =>
      ["", " mega", " terastallize"].map((gimmick) => `move ${move}${target}${gimmick}`),
    ),
  ),
];

/** @param {object} action @returns {string} Equal for two actions with the same effect. */
function effectOf({ choice, moveid, targetLoc, mega, terastallize, target }) {
  return [choice, moveid, targetLoc || 0, mega || terastallize || "", target?.position].join(" ");
}

/**
 * Maps every accepted two-slot choice to its effect. A choice that is rejected for a reason hidden
 * from the side maps to null.
 * @param {{id: number, side: number}} args @returns {Object<string, ?string>}
 */
function probeChoices({ id, side: n }) {
  const side = battleById(id).sides[n];
  const flags = side.active.map((pokemon) => pokemon.switchFlag);
  let hidden = false;
  // Showdown's own `emitChoiceError` would message the player and update the request.
  side.emitChoiceError = (message, about) => {
    const request = about && side.activeRequest.active[about.pokemon?.position];
    const wasUnsure = message.endsWith("trapped") ? request?.maybeTrapped : request?.maybeDisabled;
    hidden = Boolean(wasUnsure) || about === true; // Before 0.11.11, `about` is this flag.
    return false;
  };
  // Before 0.11.11, the request is updated before that call, so keep a copy to restore.
  const { activeRequest } = side;
  const asked = JSON.stringify(activeRequest);
  const reset = () => {
    side.active.forEach((pokemon, slot) => (pokemon.switchFlag = flags[slot]));
    if (hidden) Object.assign(activeRequest, JSON.parse(asked));
    side.clearChoice();
    hidden = false;
  };
  const accepts = (text) => (reset(), side.choose(text));

  const verdicts = {};
  for (const first of CANDIDATES.filter((text) => accepts(text) || hidden)) {
    for (const second of CANDIDATES) {
      const text = `${first}, ${second}`;
      if (accepts(text) && side.isChoiceDone()) {
        verdicts[text] = side.choice.actions.map(effectOf).join(", ");
      } else if (hidden) {
        verdicts[text] = null;
      }
    }
  }
  reset();
  delete side.emitChoiceError;
  return verdicts;
}

module.exports = { probeChoices };
