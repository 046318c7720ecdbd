// Skips each search for event handlers that the index shows would find none.
"use strict";

const { Battle, Pokemon } = require("../sim");
const index = require("./event-index");

const { ELSEWHERE, INDEX, ROLES, eventNamed, handlerNamed, isIndexed, isUnheard } = index;

/** Events that Showdown sends only to their target. */
const PRIVATE_EVENTS = ["BeforeTurn", "Update", "Weather", "WeatherChange", "TerrainChange"];
const MODIFY_BOOST = eventNamed("ModifyBoost");
const MODIFY_SPEED = eventNamed("ModifySpe");

/**
 * The handlers for an event on an active Pokémon, in Showdown's order, which decides ties.
 * @param {object} battle @param {object} target @param {import("./event-index").Event} event
 * @param {?object} source @returns {object[]}
 */
function gatherHandlers(battle, target, event, source) {
  const found = [];
  const ask = (pokemon, role, handler) => {
    if (pokemon[INDEX][event.number] & role) {
      found.push(...battle.findPokemonEventHandlers(pokemon, handler));
    }
  };
  const roles = battle[INDEX][event.number];
  ask(target, ROLES.Self, event.on);
  if (roles & (ROLES.Ally | ROLES.Foe | ROLES.Any)) {
    for (const ally of target.alliesAndSelf()) {
      ask(ally, ROLES.Ally, event.ally);
      ask(ally, ROLES.Any, event.any);
    }
    for (const foe of target.foes()) {
      ask(foe, ROLES.Foe, event.foe);
      ask(foe, ROLES.Any, event.any);
    }
  }
  if (source) ask(source, ROLES.Source, event.source);
  if (roles & ELSEWHERE) {
    for (const side of battle.sides) {
      found.push(
        ...battle.findSideEventHandlers(side, side === target.side ? event.on : event.foe),
        ...battle.findSideEventHandlers(side, event.any),
      );
    }
    found.push(
      ...battle.findFieldEventHandlers(battle.field, event.on),
      ...battle.findBattleEventHandlers(event.on),
    );
  }
  return found;
}

/**
 * Skips the per-holder searches made at a switch-in and at the end of a turn. A search with a
 * `timer` also finds effects that expire, so it cannot rely on the index.
 */
function installHolderShortcuts() {
  const { findPokemonEventHandlers, findFieldEventHandlers, findBattleEventHandlers } =
    Battle.prototype;
  const isElsewhere = (battle, { number }) =>
    !isIndexed(battle) || battle[INDEX][number] & ELSEWHERE;

  Battle.prototype.findPokemonEventHandlers = function (pokemon, handlerName, timer) {
    const { name, number, role } = handlerNamed(handlerName);
    if (!timer && isIndexed(this) && !(pokemon[INDEX][number] & role)) return [];
    return findPokemonEventHandlers.call(this, pokemon, name, timer);
  };
  Battle.prototype.findFieldEventHandlers = function (field, handlerName, timer, holder) {
    const handler = handlerNamed(handlerName);
    if (!timer && !isElsewhere(this, handler)) return [];
    return findFieldEventHandlers.call(this, field, handler.name, timer, holder);
  };
  Battle.prototype.findBattleEventHandlers = function (handlerName, timer, holder) {
    const handler = handlerNamed(handlerName);
    if (!this.formatData.duration && !isElsewhere(this, handler)) return [];
    return findBattleEventHandlers.call(this, handler.name, timer, holder);
  };
}

function installEventShortcuts() {
  installHolderShortcuts();
  const { findEventHandlers, runEvent, singleEvent } = Battle.prototype;
  const { getStat } = Pokemon.prototype;
  const isPrivate = new Set(PRIVATE_EVENTS.map(eventNamed));

  Battle.prototype.runEvent = function (name, target, source, effect, relay, onEffect, fastExit) {
    const event = eventNamed(name);
    const effectListens = onEffect && effect?.[event.on] !== undefined;
    if (!effectListens && isUnheard(this, event, target, source)) {
      if (!Array.isArray(target)) return relay ?? true;
      return Array.isArray(relay) ? relay : target.map(() => true);
    }
    return runEvent.call(this, name, target, source, effect, relay, onEffect, fastExit);
  };

  Battle.prototype.singleEvent = function (name, effect, state, target, source, cause, relay, own) {
    const handler = own || effect[eventNamed(name).on];
    if (handler === undefined) return relay === undefined ? true : relay;
    return singleEvent.call(this, name, effect, state, target, source, cause, relay, handler);
  };

  Battle.prototype.findEventHandlers = function (target, name, source) {
    const event = eventNamed(name);
    if (isUnheard(this, event, target, source)) return [];
    const isUsual = isIndexed(this) && target instanceof Pokemon && target.isActive;
    if (!isUsual || isPrivate.has(event) || this.sides.length > 2) {
      return findEventHandlers.call(this, target, name, source);
    }
    return gatherHandlers(this, target, event, source);
  };

  // Showdown recalculates every Speed after each action.
  Pokemon.prototype.getStat = function (stat, unboosted, unmodified) {
    const isPlain =
      stat === "spe" &&
      !this.boosts.spe &&
      isUnheard(this.battle, MODIFY_BOOST, this, null) &&
      isUnheard(this.battle, MODIFY_SPEED, this, null);
    return isPlain ? this.storedStats.spe : getStat.call(this, stat, unboosted, unmodified);
  };
}

module.exports = { installEventShortcuts };
