// Puts two Pokémon face to face in a real battle, under exactly the conditions that are given.
"use strict";

const { formatOf } = require("./formats");
const { Battle, Side, Teams } = require("./sim");

/**
 * @typedef {{set: string, stages: Object<string, number>, effects: string[], fainted: number,
 *   tera: boolean, status: string}} Combatant `set` is packed. `effects` are side conditions, or
 *   keys of `EFFECTS`.
 * @typedef {{weather: string, terrain: string, is_critical: boolean, is_alone: boolean,
 *   is_twice: boolean}} Field With `is_alone`, the defender has no partner for a spread move to hit.
 */

/** A filler partner. It has no ability, so that Trace copies that of the Pokémon under test. */
const PARTNER = "Snorlax|||noability|splash||||||50|";

const EFFECTS = {
  helpinghand: (pokemon) => pokemon.addVolatile("helpinghand", pokemon),
  intimidate({ battle, side }) {
    const [[pokemon], [foe]] = [side.active, side.foe.active];
    battle.boost({ atk: -1 }, pokemon, foe, battle.dex.abilities.get("intimidate"), true);
    if (pokemon.item === "whiteherb") pokemon.getItem().onStart.call(battle, pokemon);
  },
  unburden: (pokemon) => Object.assign(pokemon, { item: "" }).addVolatile("unburden", pokemon),
};

/** @param {object} battle @param {number} n @param {string} set @returns {object} The Pokémon. */
function addSide(battle, n, set) {
  const team = Teams.unpack(`${set}]${PARTNER}`);
  battle.sides[n] = new Side(`p${n + 1}`, battle, n, team);
  return battle.sides[n].pokemon[0];
}

/**
 * Sends both sides in. Abilities and items trigger, but set no weather, terrain or stat stage.
 * @param {object} battle @param {boolean[]} teras By side.
 * @returns {{fields: string[], stages: object}} What was suppressed; `stages` is side 0's.
 */
function enter(battle, teras) {
  const { actions, field, sides } = battle;
  const heldBack = { fields: [], stages: {} };
  field.setWeather = field.setTerrain = (id) => (heldBack.fields.push(battle.toID(id)), false);
  battle.boost = (stages, target = battle.event.target) => {
    // Download's boost is left out, since it depends on the foes.
    const isOwn = target === sides[0].pokemon[0] && battle.effect.id === target.ability;
    if (isOwn && target.ability !== "download") Object.assign(heldBack.stages, stages);
    return false;
  };
  for (const side of sides) side.foe = sides[1 - side.n];
  battle.started = true;
  battle.runAction({ choice: "start" });
  actions.runSwitch(battle.queue.shift().pokemon);
  for (const [pokemon] of sides.map((side) => side.active)) {
    actions.runMegaEvo(pokemon);
    if (teras[pokemon.side.n]) actions.terastallize(pokemon);
    Object.assign(pokemon, { activeTurns: 1, newlySwitched: false });
  }
  for (const name of ["setWeather", "setTerrain"]) delete field[name];
  delete battle.boost;
  return heldBack;
}

/** @param {object} pokemon @param {Combatant} combatant */
function applyEffects(pokemon, { stages, effects, status }) {
  Object.assign(pokemon.boosts, stages);
  if (status) pokemon.setStatus(status, pokemon);
  for (const id of effects) {
    if (EFFECTS[id]) EFFECTS[id](pokemon);
    else pokemon.side.addSideCondition(id, pokemon);
  }
}

/** @param {object} pokemon */
function removePartner(pokemon) {
  Object.assign(pokemon.side.active[1], { hp: 0, fainted: true, isActive: false });
}

/**
 * @param {string} format @param {Combatant[]} combatants Two. @param {Field} field
 * @returns {{battle: object, pair: object[], heldBack: object}} Both Mega Evolve if they can.
 */
function faceOff(format, combatants, { weather, terrain, is_alone }) {
  const battle = new Battle({ format: formatOf(format), seed: "gen5,0000000000000001" });
  const pair = combatants.map(({ set }, n) => addSide(battle, n, set));
  pair.forEach(({ side }, n) => (side.totalFainted = combatants[n].fainted));
  const heldBack = enter(
    battle,
    combatants.map(({ tera }) => tera),
  );
  pair.forEach((pokemon, n) => applyEffects(pokemon, combatants[n]));
  if (weather) battle.field.setWeather(weather, pair[0].side.active[1]);
  if (terrain) battle.field.setTerrain(terrain, pair[0].side.active[1]);
  removePartner(pair[0]);
  if (is_alone) removePartner(pair[1]);
  battle.updateSpeed();
  return { battle, pair, heldBack };
}

module.exports = { PARTNER, faceOff };
