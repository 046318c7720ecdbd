// Showdown spends over half of its time searching for event handlers that do not exist. Here each
// Pokémon, and the battle, remembers which events its effects have ever handled.
"use strict";

const { Battle, Pokemon } = require("../sim");

// A symbol, because `Battle.toJSON` would throw on an index under a string key.
const INDEX = Symbol("event index");
const HANDLER = /^on(Ally|Any|Foe|Source)?(.+)/;
const MAX_EVENTS = 384;

// A Pokémon's index holds, for each event, the roles in which it listens. The battle's holds
// the roles of all its Pokémon together, and ELSEWHERE for the sides, the field and the format.
const ROLES = { Self: 1, Source: 2, Ally: 4, Foe: 8, Any: 16 };
const BYSTANDER = ROLES.Ally | ROLES.Foe | ROLES.Any;
const ELSEWHERE = 32;

/**
 * @typedef {{number: number, on: string, ally: string, foe: string, any: string, source: string}}
 *   Event An event's number and handler names, interned since V8 is slow to look up joined strings.
 * @typedef {Array<[number, number]>} Interests Pairs of an event's number and a role.
 */

/** @type {Map<string, Event>} */
const events = new Map();
/** @type {Map<object, Map<string, Interests>>} By dex and effect id. */
const interestCache = new Map();

/** @param {string} name @returns {Event} */
function eventNamed(name) {
  let event = events.get(name);
  if (event === undefined) {
    if (events.size >= MAX_EVENTS) throw new Error("The event index is full.");
    const [on, ally, foe, any, source] = ["", "Ally", "Foe", "Any", "Source"].map(
      (prefix) => Object.keys({ [`on${prefix}${name}`]: 0 })[0],
    );
    event = { number: events.size, on, ally, foe, any, source };
    events.set(name, event);
  }
  return event;
}

/** @type {Map<string, {name: string, number: number, role: number}>} */
const handlers = new Map();

/** @param {string} name Such as `onAnySwitchIn`. @returns {object} Its event's number, and role. */
function handlerNamed(name) {
  let handler = handlers.get(name);
  if (handler === undefined) {
    const [, prefix, event] = HANDLER.exec(name);
    const [joined] = Object.keys({ [name]: 0 });
    handler = { name: joined, number: eventNamed(event).number, role: ROLES[prefix ?? "Self"] };
    handlers.set(name, handler);
  }
  return handler;
}

/** @param {object} effect @returns {Interests} */
function interestsOf(effect) {
  const interests = [];
  for (const key of Object.keys(effect)) {
    const [, prefix, name] = HANDLER.exec(key) ?? [];
    if (!name) continue;
    interests.push([eventNamed(name).number, ROLES[prefix ?? "Self"]]);
    // Abilities and items answer a switch-in with their start handler.
    if (key === "onStart") interests.push([eventNamed("SwitchIn").number, ROLES.Self]);
  }
  return interests;
}

/**
 * An id alone does not say which kind of effect it names, so take every kind.
 * @param {object} dex @param {string} id @returns {Interests}
 */
function interestsById(dex, id) {
  let cache = interestCache.get(dex);
  if (!cache) interestCache.set(dex, (cache = new Map()));
  let interests = cache.get(id);
  if (!interests) {
    const tables = [dex.conditions, dex.abilities, dex.items, dex.species];
    cache.set(id, (interests = tables.flatMap((table) => interestsOf(table.getByID(id)))));
  }
  return interests;
}

/** @param {object} pokemon @param {Interests} interests */
function register(pokemon, interests) {
  const own = (pokemon[INDEX] ??= new Uint8Array(MAX_EVENTS));
  const shared = pokemon.battle[INDEX];
  for (const [event, role] of interests) {
    own[event] |= role;
    shared[event] |= role;
  }
}

/** @param {object} battle @param {Interests} interests */
function registerElsewhere(battle, interests) {
  for (const [event] of interests) battle[INDEX][event] |= ELSEWHERE;
}

/**
 * Whether the index is complete. It misses a deserialised battle's effects and `onEvent` handlers.
 * @param {object} battle @returns {boolean}
 */
function isIndexed(battle) {
  return !battle.deserialized && !battle.events;
}

/**
 * Whether it is certain that nothing handles the event.
 * @param {object} battle @param {Event} event @param {*} target @param {*} source
 * @returns {boolean}
 */
function isUnheard(battle, { number }, target, source) {
  if (!isIndexed(battle)) return false;
  const roles = battle[INDEX][number];
  if (!roles) return true;
  if (roles & ELSEWHERE || !(target instanceof Pokemon)) return false;
  if (target[INDEX][number] & ROLES.Self) return false;
  if (source instanceof Pokemon && source[INDEX][number] & ROLES.Source) return false;
  if (!(roles & BYSTANDER)) return true;
  for (const side of battle.sides) {
    for (const pokemon of side?.active ?? []) {
      if (pokemon && pokemon[INDEX][number] & BYSTANDER) return false;
    }
  }
  return true;
}

function installEventIndex() {
  const { initEffectState } = Battle.prototype;
  const { setSpecies } = Pokemon.prototype;

  // Every effect enters a battle through here.
  Battle.prototype.initEffectState = function (state, effectOrder) {
    if (!this[INDEX]) {
      this[INDEX] = new Uint8Array(MAX_EVENTS);
      registerElsewhere(this, interestsOf(this.format));
    }
    const { id, target } = state;
    // A species' state has no target, and is indexed below.
    if (id && (target || !this.dex.data.Pokedex[id])) {
      const interests = interestsById(this.dex, id);
      if (target instanceof Pokemon) register(target, interests);
      else if (state.isSlotCondition) target.pokemon.forEach((one) => register(one, interests));
      else registerElsewhere(this, interests);
    }
    return initEffectState.call(this, state, effectOrder);
  };

  Pokemon.prototype.setSpecies = function (species, source, isTransform) {
    register(this, interestsById(this.battle.dex, species.id));
    return setSpecies.call(this, species, source, isTransform);
  };
}

module.exports = {
  ELSEWHERE,
  INDEX,
  ROLES,
  eventNamed,
  handlerNamed,
  installEventIndex,
  isIndexed,
  isUnheard,
};
