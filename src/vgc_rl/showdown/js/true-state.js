// The simulator's own state, hidden parts included. Only the checks read it; agents never do.
"use strict";

const { battleById } = require("./battles");

/** @param {object} conditions @returns {Object<string, number>} Turns left, or layers. */
function timers(conditions) {
  const entries = Object.entries(conditions);
  return Object.fromEntries(entries.map(([id, s]) => [id, s.layers ?? s.duration ?? 1]));
}

/** @param {object} pokemon @returns {object} */
function pokemonState(pokemon) {
  const { volatiles } = pokemon;
  return {
    index: pokemon.side.team.indexOf(pokemon.set),
    hp: pokemon.hp,
    max_hp: pokemon.maxhp,
    status: pokemon.status,
    boosts: Object.fromEntries(Object.entries(pokemon.boosts).filter(([, stage]) => stage)),
    species: pokemon.species.id,
    types: pokemon.getTypes(),
    terastallized: Boolean(pokemon.terastallized),
    item: pokemon.item,
    ability: pokemon.ability,
    pp: Object.fromEntries(pokemon.moveSlots.map(({ id, pp }) => [id, pp])),
    stats: pokemon.storedStats,
    volatiles: Object.keys(volatiles),
    perish_count: volatiles.perishsong?.duration ?? 0,
    protect_odds: volatiles.stall?.counter ?? 1,
    has_acted: pokemon.activeMoveActions > 0,
  };
}

/** @param {object} side @returns {object} */
function sideState(side) {
  const lines = (kind) => side.battle.log.filter((line) => line.startsWith(`|${kind}|${side.id}`));
  const wearers = side.pokemon.filter((pokemon) => pokemon.set.ability === "Illusion");
  const entrances = wearers.reduce((sum, wearer) => sum + wearer.previouslySwitchedIn, 0);
  return {
    pokemon: side.pokemon.map(pokemonState),
    conditions: timers(side.sideConditions),
    gimmick_used: lines("-mega").length + lines("-terastallize").length > 0,
    unbroken_illusion: entrances > lines("replace").length,
  };
}

/** @param {{ids: number[]}} args @returns {object[]} */
function trueStates({ ids }) {
  return ids.map(battleById).map(({ field, prng, sides, turn }) => {
    const running = Object.entries(field.pseudoWeather).filter(([, state]) => state.duration);
    const turnsLeft = timers(Object.fromEntries(running));
    if (field.weather) turnsLeft[field.weather] = field.weatherState.duration ?? 0;
    if (field.terrain) turnsLeft[field.terrain] = field.terrainState.duration;
    return { turn, dice: prng.getSeed(), turns_left: turnsLeft, sides: sides.map(sideState) };
  });
}

module.exports = { trueStates };
