// Showdown deep-copies a move each time that it looks at one, and every move has its own set of
// fields. V8 is far quicker when all copies have the same fields, the unused ones undefined.
"use strict";

const { Battle, Dex } = require("../sim");

/** Fields that Showdown sets on a move while it is used. Omitting one here only costs speed. */
const FIELDS_IN_USE =
  `hit totalDamage moveHitData sourceEffect spreadHit pranksterBoosted isExternal
  selfDropped lastHit typeChangerBoosted auraBooster hasAuraBreak ruinedAtk ruinedDef ruinedSpA
  ruinedSpD hasSheerForce hasBounced infiltrates stellarBoosted multihitType`.split(/\s+/);

/** Flags have their own copier. The rest are only ever read, and are frozen, so a write throws. */
const NOT_CLONED = new Set(["flags", "condition", "zMove", "maxMove"]);

/**
 * A constructor that copies `fields` from its argument. Only the dex's own keys enter the source.
 * @param {Iterable<string>} fields @param {object} prototype @returns {Function}
 */
function compileCopier(fields, prototype) {
  const keys = [...new Set(fields)].map((field) => JSON.stringify(field));
  const Copy = new Function("from", keys.map((key) => `this[${key}] = from[${key}];`).join("\n"));
  Copy.prototype = prototype;
  return Copy;
}

/** @param {object} dex @returns {(move: object) => object} */
function copierFor(dex) {
  const sample = dex.moves.get("tackle");
  const entries = [sample, ...Object.values(dex.data.Moves)];
  const fields = [...entries.flatMap(Object.keys), ...FIELDS_IN_USE];
  const Move = compileCopier(fields, Object.getPrototypeOf(sample));
  const Flags = compileCopier(
    entries.flatMap((entry) => Object.keys(entry.flags ?? {})),
    Object.prototype,
  );
  const templates = new Map();

  const templateOf = (move) => {
    const plain = Object.assign(new Move(move), { hit: 0, flags: new Flags(move.flags) });
    const isCopied = (key) => move[key] && typeof move[key] === "object" && !NOT_CLONED.has(key);
    return { plain, parts: Object.keys(move).filter(isCopied) };
  };

  return (move) => {
    let template = templates.get(move);
    if (!template) templates.set(move, (template = templateOf(move)));
    const copy = new Move(template.plain);
    copy.flags = new Flags(copy.flags);
    for (const part of template.parts) copy[part] = dex.deepClone(move[part]);
    return copy;
  };
}

function installMoveCopies() {
  const prototype = Object.getPrototypeOf(Dex);
  const { getActiveMove } = prototype;
  const COPIER = Symbol("move copier");
  const forReading = new Map();
  let onlyReading = false;

  // `endTurn` copies every move on the field, just to see which are disabled.
  const { endTurn } = Battle.prototype;
  Battle.prototype.endTurn = function () {
    onlyReading = true;
    try {
      return endTurn.call(this);
    } finally {
      onlyReading = false;
    }
  };

  prototype.getActiveMove = function (nameOrMove) {
    if (typeof nameOrMove?.hit === "number") return nameOrMove;
    const move = this.moves.get(nameOrMove);
    // Dex entries are frozen; anything else may change between two copies.
    if (!Object.isFrozen(move)) return getActiveMove.call(this, move);
    const copy = (this[COPIER] ??= copierFor(this));
    if (!onlyReading) return copy(move);
    let shared = forReading.get(move);
    if (!shared) forReading.set(move, (shared = this.deepFreeze(copy(move))));
    return shared;
  };
}

module.exports = { installMoveCopies };
