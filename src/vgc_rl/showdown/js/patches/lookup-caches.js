// Remembers the dex lookups that Showdown repeats on every turn.
"use strict";

const { Dex } = require("../sim");

/**
 * Caches a table's `get` for the names that exist, which would otherwise be turned into ids anew.
 * @param {object} table One of `Dex`'s; every mod's table shares its prototype.
 */
function cacheByName(table) {
  const prototype = Object.getPrototypeOf(table);
  const { get } = prototype;
  const cache = Symbol("by name");
  prototype.get = function (name, isTrusted) {
    if (typeof name !== "string") return get.call(this, name, isTrusted);
    let entry = (this[cache] ??= new Map()).get(name);
    if (!entry) {
      entry = get.call(this, name, isTrusted);
      if (entry.exists) this[cache].set(name, entry);
    }
    return entry;
  };
}

function installLookupCaches() {
  for (const table of [
    "abilities",
    "conditions",
    "formats",
    "items",
    "moves",
    "natures",
    "types",
  ]) {
    cacheByName(Dex[table]);
  }
}

module.exports = { installLookupCaches };
