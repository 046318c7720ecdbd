// Builds a battle in mid-game from a description of it, with no event fired along the way.
"use strict";

const { formatOf } = require("./formats");
const { Battle, Side } = require("./sim");

/**
 * @typedef {object} Member One Pokémon, as `agents/search/description.py` describes it.
 * @typedef {{move: string, user: number[], slot: number, duration: number}} DelayedMove
 * @typedef {{members: Member[], conditions: Object<string, object>, delayed: DelayedMove[],
 *   gimmick_used: boolean, faints: number, replacing: boolean[]}} SideFacts The first two members
 *   are on the field.
 * @typedef {{format: string, turn: number, weather: string, terrain: string,
 *   turns_left: Object<string, number>, sides: SideFacts[]}} Determinization
 */

/** Replaces `Side.emitRequest`: requests are read from the side, unserialised. */
function keepRequest(request = this.activeRequest) {
  this.activeRequest = request;
}

/** @param {Member} member @returns {object} */
function setOf(member) {
  const { base, item, base_ability, pp, level, tera_type, stats, nature, stats_forme } = member;
  return {
    name: "",
    species: base,
    item,
    ability: base_ability,
    moves: Object.keys(pp),
    nature,
    level,
    gender: member.gender,
    teraType: tera_type,
    known: { stats, forme: stats_forme },
  };
}

/**
 * Replaces `Battle.statModify`, since a description gives final stats and not stat points.
 * @this {Battle} @param {object} baseStats Those of the new forme. @param {object} set
 * @param {string} stat @returns {number}
 */
function statInForme(baseStats, { known, nature }, stat) {
  const { plus, minus } = this.dex.natures.get(nature);
  const gain = baseStats[stat] - this.dex.species.get(known.forme).baseStats[stat];
  if (!gain) return known.stats[stat];
  const tenths = stat === plus ? 11 : stat === minus ? 9 : 10;
  const beforeNature = Math.ceil((known.stats[stat] * 10) / tenths);
  return Math.floor(((beforeNature + gain) * tenths) / 10);
}

/** @this {Battle} @param {string} id @returns {object} */
function slotOf(id) {
  const { name, pp, target } = this.dex.moves.get(id);
  return { move: name, id, pp, maxpp: pp, target, disabled: false, used: false };
}

/** @param {object} pokemon @param {Member} member */
function restorePokemon(pokemon, member) {
  const { battle } = pokemon;
  if (member.name)
    [pokemon.name, pokemon.fullname] = [member.name, `${pokemon.side.id}: ${member.name}`];
  if (member.species !== member.base) pokemon.setSpecies(battle.dex.species.get(member.species));
  Object.assign(pokemon.storedStats, member.altered_stats);
  Object.assign(pokemon.boosts, member.boosts);
  pokemon.types = member.types;
  pokemon.addedType = member.added_type;
  pokemon.apparentType = member.types.join("/");
  pokemon.transformed = member.transformed;
  pokemon.hp = member.hp;
  pokemon.timesAttacked = member.times_hit;
  pokemon.activeMoveActions = Number(member.has_acted);
  if (member.just_failed) pokemon.moveThisTurnResult = false; // `endTurn` makes it last turn's.
  if (member.terastallized) pokemon.terastallized = member.tera_type;
  if (member.last_move) pokemon.lastMove = battle.dex.getActiveMove(member.last_move);
  for (const slot of pokemon.moveSlots) {
    slot.pp = member.pp[slot.id];
    slot.used = slot.pp < slot.maxpp;
  }
  if (member.own_moves.length) pokemon.baseMoveSlots = member.own_moves.map(slotOf, battle);
  pokemon.ability = member.ability;
  const owned = (id, more) => battle.initEffectState({ id, target: pokemon, ...more });
  pokemon.abilityState = owned(member.ability, member.ability_state);
  if (!member.hp) {
    [pokemon.fainted, pokemon.status] = [true, "fnt"];
    pokemon.side.pokemonLeft--;
  } else if (member.status) {
    [pokemon.status, pokemon.statusState] = [
      member.status,
      owned(member.status, member.status_state),
    ];
  }
  for (const [id, { captor, effect, ...state }] of Object.entries(member.volatiles)) {
    const source = captor ? battle.sides[captor[0]].pokemon[captor[1]] : pokemon;
    const sourceEffect = battle.dex.moves.get(effect ?? id);
    pokemon.volatiles[id] = owned(id, {
      ...state,
      source,
      sourceSlot: source.getSlot(),
      sourceEffect,
    });
  }
}

/** @param {object} side @param {SideFacts} facts */
function restoreSide(side, facts) {
  const { battle } = side;
  side.foe = battle.sides[1 - side.n];
  side.active = side.pokemon.slice(0, 2);
  side.totalFainted = facts.faints;
  side.pokemon.forEach((pokemon, place) => {
    pokemon.isActive = pokemon.isStarted = place < 2 && facts.members[place].hp > 0;
    if (facts.gimmick_used) [pokemon.canMegaEvo, pokemon.canTerastallize] = [false, null];
    restorePokemon(pokemon, facts.members[place]);
    // A Zacian that has not been seen is not yet known to be Crowned.
    if (!facts.members[place].name) {
      const species = battle.dex.conditions.getByID(pokemon.species.id);
      battle.singleEvent("BattleStart", species, pokemon.speciesState, pokemon);
    }
  });
  for (const [id, state] of Object.entries(facts.conditions)) {
    side.sideConditions[id] = battle.initEffectState({
      id,
      target: side,
      source: side.active[0],
      ...state,
    });
  }
}

/** @param {object} side @param {DelayedMove} delayed */
function restoreDelayedMove(side, { move, user, slot, duration }) {
  const { battle } = side;
  const source = battle.sides[user[0]].pokemon[user[1]];
  const { name, accuracy, basePower, category, flags, type } = battle.dex.moves.get(move);
  const id = move === "wish" ? move : "futuremove";
  side.slotConditions[slot][id] = battle.initEffectState({
    id,
    target: side,
    source,
    isSlotCondition: true,
    duration,
    // Newer Showdowns count turns for themselves. These leave it to the duration.
    startingTurn: Infinity,
    endingTurn: Infinity,
    hp: source.maxhp / 2,
    move,
    moveData: { id: move, name, accuracy, basePower, category, flags, type, effectType: "Move" },
  });
}

/** @param {object} field @param {Determinization} facts */
function restoreField(field, { weather, terrain, turns_left }) {
  for (const [id, duration] of Object.entries(turns_left)) {
    const state = field.battle.initEffectState({
      id,
      duration,
      source: field.battle.sides[0].active[0],
    });
    if (id === weather) [field.weather, field.weatherState] = [id, state];
    else if (id === terrain) [field.terrain, field.terrainState] = [id, state];
    else field.pseudoWeather[id] = state;
  }
}

/** @param {object} battle @param {Determinization} facts */
function restorePreview(battle, facts) {
  facts.sides.forEach(({ members }, n) => {
    const team = members.map((member) => ({ ...setOf(member), name: member.name }));
    battle.setPlayer(`p${n + 1}`, { name: `p${n + 1}`, team });
    battle.sides[n].emitRequest = keepRequest;
  });
}

/** @param {object} battle @param {Determinization} facts */
function restoreTurn(battle, facts) {
  battle.started = true;
  facts.sides.forEach(({ members }, n) => {
    battle.sides[n] = new Side(`p${n + 1}`, battle, n, members.map(setOf));
    battle.sides[n].emitRequest = keepRequest;
  });
  battle.sides.forEach((side, n) => restoreSide(side, facts.sides[n]));
  for (const side of battle.sides) {
    for (const delayed of facts.sides[side.n].delayed) restoreDelayedMove(side, delayed);
  }
  restoreField(battle.field, facts);
  battle.updateSpeed();
  if (facts.sides.some(({ replacing }) => replacing.includes(true))) {
    [battle.turn, battle.midTurn] = [facts.turn, true];
    for (const side of battle.sides) {
      side.active.forEach((one, slot) => (one.switchFlag = facts.sides[side.n].replacing[slot]));
    }
    battle.makeRequest("switch");
  } else {
    battle.turn = facts.turn - 1;
    battle.endTurn(); // Works out who is trapped, and which moves are disabled.
  }
}

/**
 * @param {Determinization} facts @param {string} seed
 * @returns {Battle} A battle with pending requests. Its log is empty: the sides know the history.
 */
function rebuild(facts, seed) {
  const battle = new Battle({ format: formatOf(facts.format), seed });
  battle.statModify = statInForme;
  (facts.turn ? restoreTurn : restorePreview)(battle, facts);
  battle.prng.setSeed(seed);
  [battle.log, battle.sentLogPos] = [[], 0];
  return battle;
}

module.exports = { keepRequest, rebuild };
