// Showdown spends over half of its time searching for event handlers that do not exist. Here each
// Pokémon, and the battle, remembers which events its effects have ever handled, and a search that
// cannot find anything is skipped.
"use strict";

const { Battle, Pokemon } = require("./sim");

// A symbol, because `Battle.toJSON` would throw on an index under a string key.
const INDEX = Symbol("event index");
const HANDLER = /^on(Ally|Any|Foe|Source)?(.+)/;
const MAX_EVENTS = 384;

// An index holds, for each event's number, the roles in which its owner listens for it.
const AS_TARGET = 1;
const AS_SOURCE = 2;
const AS_BYSTANDER = 4;

/** @typedef {Array<[number, number]>} Interests Pairs of an event's number and a role. */

/** @type {Map<string, number>} */
const eventNumbers = new Map();
/** @type {Map<object, Map<string, Interests>>} By dex and effect id. */
const interestCache = new Map();

/** @param {string} event @returns {number} */
function numberOf(event) {
  let number = eventNumbers.get(event);
  if (number === undefined) {
    number = eventNumbers.size;
    if (number >= MAX_EVENTS) throw new Error("The event index is full.");
    eventNumbers.set(event, number);
  }
  return number;
}

/** @param {object} effect @returns {Interests} */
function interestsOf(effect) {
  const interests = [];
  for (const key of Object.keys(effect)) {
    const [, prefix, event] = HANDLER.exec(key) ?? [];
    if (!event) continue;
    const role = !prefix ? AS_TARGET : prefix === "Source" ? AS_SOURCE : AS_BYSTANDER;
    interests.push([numberOf(event), role]);
    // Abilities and items answer a switch-in with their start handler.
    if (key === "onStart") interests.push([numberOf("SwitchIn"), AS_TARGET]);
  }
  return interests;
}

/**
 * An id alone does not say which kind of effect it names, so take every kind.
 * @param {object} dex @param {string} id @returns {Interests}
 */
function interestsById(dex, id) {
  if (!interestCache.has(dex)) interestCache.set(dex, new Map());
  const cache = interestCache.get(dex);
  if (!cache.has(id)) {
    const tables = [dex.conditions, dex.abilities, dex.items, dex.species];
    cache.set(
      id,
      tables.flatMap((table) => interestsOf(table.getByID(id))),
    );
  }
  return cache.get(id);
}

/** @param {object} owner A Pokémon or a battle. @param {Interests} interests */
function register(owner, interests) {
  const index = (owner[INDEX] ??= new Uint8Array(MAX_EVENTS));
  for (const [event, role] of interests) index[event] |= role;
}

/**
 * Whether it is certain that nothing handles the event.
 * @param {object} battle @param {number} event @param {*} target @param {*} source
 * @returns {boolean}
 */
function unheard(battle, event, target, source) {
  if (!(target instanceof Pokemon) || !isIndexed(battle) || battle[INDEX][event]) return false;
  if (target[INDEX][event] & AS_TARGET) return false;
  if (source instanceof Pokemon && source[INDEX][event] & AS_SOURCE) return false;
  for (const side of battle.sides) {
    for (const pokemon of side?.active ?? []) {
      if (pokemon && pokemon[INDEX][event] & AS_BYSTANDER) return false;
    }
  }
  return true;
}

/**
 * A restored battle's effects, and handlers added by `onEvent`, never pass through the index.
 * @param {object} battle @returns {boolean}
 */
function isIndexed(battle) {
  return !battle.deserialized && !battle.events;
}

/** Patches the simulator's prototypes, for this process only. */
function installEventIndex() {
  const { initEffectState, findEventHandlers, findPokemonEventHandlers, runEvent } =
    Battle.prototype;
  const { setSpecies } = Pokemon.prototype;
  /** The event that `findEventHandlers` is searching for, or -1. */
  let sought = -1;

  // Every effect enters a battle through here.
  Battle.prototype.initEffectState = function (state, effectOrder) {
    if (!this[INDEX]) register(this, interestsOf(this.format));
    // A species' state has no target, and is indexed below.
    if (state.id && (state.target || !this.dex.data.Pokedex[state.id])) {
      const owner = state.target instanceof Pokemon ? state.target : this;
      register(owner, interestsById(this.dex, state.id));
    }
    return initEffectState.call(this, state, effectOrder);
  };

  Pokemon.prototype.setSpecies = function (species, source, isTransform) {
    register(this, interestsById(this.battle.dex, species.id));
    return setSpecies.call(this, species, source, isTransform);
  };

  Battle.prototype.runEvent = function (event, target, source, effect, relay, onEffect, fastExit) {
    const effectListens = onEffect && effect?.[`on${event}`] !== undefined;
    if (!effectListens && unheard(this, numberOf(event), target, source)) return relay ?? true;
    return runEvent.call(this, event, target, source, effect, relay, onEffect, fastExit);
  };

  Battle.prototype.findEventHandlers = function (target, event, source) {
    const number = numberOf(event);
    if (unheard(this, number, target, source)) return [];
    // Slot conditions are indexed with the battle, yet found through a Pokémon.
    const hasSlotConditions = this.sides.some((side) => side?.slotConditions.some(hasKeys));
    sought = isIndexed(this) && !hasSlotConditions ? number : -1;
    const handlers = findEventHandlers.call(this, target, event, source);
    sought = -1;
    return handlers;
  };

  Battle.prototype.findPokemonEventHandlers = function (pokemon, callback, durationKey) {
    if (sought >= 0 && !pokemon[INDEX][sought]) return [];
    return findPokemonEventHandlers.call(this, pokemon, callback, durationKey);
  };
}

/** @param {object} object @returns {boolean} */
function hasKeys(object) {
  for (const _ in object) return true;
  return false;
}

module.exports = { installEventIndex };
