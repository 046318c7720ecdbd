// A format's species, moves, items and type chart, as plain tables.
"use strict";

const { formatOf, showdownName } = require("./formats");
const { Dex } = require("./sim");

const STATS = ["hp", "atk", "def", "spa", "spd", "spe"];

/** @param {object} species @returns {object} */
function speciesRow(species) {
  return {
    id: species.id,
    name: species.name,
    number: species.num,
    types: species.types,
    base_stats: STATS.map((stat) => species.baseStats[stat]),
    abilities: Object.values(species.abilities).map(Dex.toID),
    weight: species.weightkg,
    can_evolve: species.nfe,
    is_mega: Boolean(species.isMega),
    cosmetic_formes: (species.cosmeticFormes ?? []).map(Dex.toID),
  };
}

/** @param {object} move @param {object} dex @returns {object} */
function moveRow(move, dex) {
  // A status move's effect, or else an attack's likeliest side effect.
  const secondary = [...(move.secondaries ?? [])].sort((a, b) => b.chance - a.chance)[0];
  const effect = secondary ?? move;
  const onSelf = ["self", "allies"].includes(move.target);
  const ratio = (pair) => (pair ? pair[0] / pair[1] : 0);
  const { calculatePP } = dex.data.Scripts;
  return {
    id: move.id,
    name: move.name,
    type: move.type,
    category: move.category,
    power: move.basePower,
    accuracy: move.accuracy === true ? 1 : move.accuracy / 100,
    never_misses: move.accuracy === true,
    pp: calculatePP ? calculatePP(move, 3) : move.noPPBoosts ? move.pp : (move.pp * 8) / 5,
    base_pp: move.pp,
    priority: move.priority,
    target: move.target,
    flags: Object.keys(move.flags),
    hits: Array.isArray(move.multihit) ? 3.1 : (move.multihit ?? 1),
    drain: ratio(move.drain),
    recoil: ratio(move.recoil),
    heal: ratio(move.heal),
    has_secondary: Boolean(secondary || move.hasSheerForceBoost),
    effect_chance: secondary ? (secondary.chance ?? 100) / 100 : 1,
    status: effect.status ?? "",
    volatile: effect.volatileStatus ?? "",
    self_volatile: move.self?.volatileStatus ?? "",
    target_boosts: (onSelf ? null : effect.boosts) ?? {},
    self_boosts:
      (onSelf && move.boosts) ||
      effect.self?.boosts ||
      move.self?.boosts ||
      move.selfBoost?.boosts ||
      {},
    side_condition: move.sideCondition ?? "",
    field_effect: Dex.toID(move.weather ?? move.terrain ?? move.pseudoWeather ?? ""),
    weather: Dex.toID(move.weather ?? ""),
    tracks_target: Boolean(move.tracksTarget),
    breaks_protection: Boolean(move.breaksProtect),
    protects: Boolean(move.stallingMove),
    switches_user: Boolean(move.selfSwitch),
    switches_target: Boolean(move.forceSwitch),
    faints_user: Boolean(move.selfdestruct),
    always_crits: Boolean(move.willCrit),
    one_hit_ko: Boolean(move.ohko),
    ignores_ability: Boolean(move.ignoreAbility),
    ignores_boosts: Boolean(move.ignoreDefensive),
    attack_stat: move.overrideOffensiveStat ?? (move.category === "Physical" ? "atk" : "spa"),
    defence_stat: move.overrideDefensiveStat ?? (move.category === "Physical" ? "def" : "spd"),
  };
}

/** @param {object} item @returns {object} */
function itemRow(item) {
  // Before 0.11.11, a stone named its one Mega.
  const megas = item.megaEvolves ? { [item.megaEvolves]: item.megaStone } : item.megaStone;
  const stones = Object.entries(megas ?? {}).map((pair) => pair.map(Dex.toID));
  // The dex has no field for the boosted or resisted type, so read it from the handler's source.
  const typeIn = (handler) => /move\.type === "(\w+)"/.exec(handler ?? "")?.[1] ?? "";
  return {
    id: item.id,
    megas: Object.fromEntries(stones),
    boosted_type: item.itemUser ? "" : typeIn(item.onBasePower),
    resisted_type: item.isBerry ? typeIn(item.onSourceModifyDamage) : "",
    is_fixed: Boolean(item.onTakeItem !== undefined && item.itemUser),
    fling_power: item.fling?.basePower ?? 0,
  };
}

/** @param {{format: string}} args @returns {object} */
function dexTables({ format }) {
  const dex = Dex.forFormat(formatOf(format));
  const official = (entry) => entry.num > 0 && !entry.isZ && !entry.isMax;
  const types = dex.types.names();
  const multiplier = (attack, defence) =>
    dex.getImmunity(attack, defence) ? 2 ** dex.getEffectiveness(attack, defence) : 0;
  const chartRow = (defence) => Object.fromEntries(types.map((t) => [t, multiplier(t, defence)]));
  const abilitiesWith = (flag) =>
    dex.abilities
      .all()
      .filter((a) => a.flags[flag])
      .map((a) => a.id);
  const { Abilities, Conditions, Moves } = dex.data;
  const conditionIds = [Abilities, Conditions, Moves].flatMap(Object.keys);
  return {
    server_format: showdownName(format),
    is_champions: dex.currentMod.startsWith("champions"),
    species: dex.species.all().filter(official).map(speciesRow),
    moves: dex.moves
      .all()
      .filter(official)
      .map((move) => moveRow(move, dex)),
    items: dex.items.all().map(itemRow),
    abilities: dex.abilities.all().map(({ id }) => id),
    names: Object.fromEntries(
      [...dex.abilities.all(), ...dex.items.all()].map((e) => [e.id, e.name]),
    ),
    breakable_abilities: abilitiesWith("breakable"),
    unsuppressable_abilities: abilitiesWith("cantsuppress"),
    unpassable: conditionIds.filter((id) => dex.conditions.getByID(id).noCopy),
    natures: Object.fromEntries(
      dex.natures.all().map((n) => [n.id, [n.plus ?? "", n.minus ?? ""]]),
    ),
    type_chart: Object.fromEntries(types.map((defence) => [defence, chartRow(defence)])),
  };
}

module.exports = { dexTables };
