// Puts two Pokémon face to face in a real battle, under exactly the conditions that are given.
"use strict";

const { formatOf } = require("./formats");
const { Battle, Side, Teams } = require("./sim");

/**
 * @typedef {{set: string, stages: Object<string, number>, effects: string[], fainted: number,
 *   tera: boolean}} Combatant `set` is packed. `effects` are side conditions, or `helpinghand`.
 * @typedef {{weather: string, terrain: string, is_critical: boolean, is_alone: boolean}} Field
 *   With `is_alone`, the defender has no partner for a spread move to hit.
 */

/** Trace cannot copy its lack of an ability, so it takes the foe's. */
const PARTNER = "Snorlax|||noability|splash||||||50|";

/** @param {object} battle @param {number} n @param {string} set @returns {object} The Pokémon. */
function addSide(battle, n, set) {
  const team = Teams.unpack(`${set}]${PARTNER}`);
  battle.sides[n] = new Side(`p${n + 1}`, battle, n, team);
  return battle.sides[n].pokemon[0];
}

/**
 * Abilities and items take effect, but leave no weather, terrain or stat stage behind.
 * @param {object} battle @param {boolean[]} teras By side.
 * @returns {string[]} The weathers and terrains that were held back.
 */
function enter(battle, teras) {
  const { actions, field, sides } = battle;
  const heldBack = [];
  field.setWeather = field.setTerrain = (id) => (heldBack.push(battle.toID(id)), false);
  battle.boost = () => false;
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
function applyEffects(pokemon, { stages, effects }) {
  for (const id of effects) {
    if (id === "helpinghand") pokemon.addVolatile(id, pokemon);
    else pokemon.side.addSideCondition(id, pokemon);
  }
  for (const [stat, stage] of Object.entries(stages)) pokemon.boosts[stat] = stage;
}

/** @param {object} pokemon */
function removePartner(pokemon) {
  Object.assign(pokemon.side.active[1], { hp: 0, fainted: true, isActive: false });
}

/**
 * @param {string} format @param {Combatant[]} combatants Two. @param {Field} field
 * @returns {{battle: object, pair: object[], heldBack: string[]}} Each is a Mega if it can be.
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
