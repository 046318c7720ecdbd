// Gives a set from an open team sheet the nature and stat points that its moves suggest.
"use strict";

const { toID } = require("./sim");

const FIRST_GEN_WITH_NATURES = 3;
const SLOW = 60;
const QUICK = 75;
const FAST = 100;
const LEAST_ATTACK_POWER = 65;
const LEAST_ATTACK_STAT = 90;
const SPEED_ITEMS = ["choicescarf", "focussash"];
const SPEED_ABILITIES = ["chlorophyll", "sandrush", "slushrush", "swiftswim", "unburden"];

/** @param {object} dex @param {object} set @returns {object} The Mega's, if it holds the stone. */
function baseStatsOf(dex, set) {
  const mega = dex.items.get(set.item).megaStone?.[set.species];
  return dex.species.get(mega ?? set.species).baseStats;
}

/** @param {object} dex @param {object} set @param {object[]} team @returns {object} */
function roleOf(dex, set, team) {
  const base = baseStatsOf(dex, set);
  const attacks = set.moves
    .map((move) => dex.moves.get(move))
    .filter((move) => !move.overrideOffensiveStat && !move.overrideOffensivePokemon)
    .filter(
      (move) =>
        move.basePower * (move.multihit ? 2 : 1) >= LEAST_ATTACK_POWER ||
        (move.category !== "Status" && move.basePowerCallback),
    );
  const physical = attacks.filter((move) => move.category === "Physical").length;
  const lead = 2 * physical - attacks.length || base.atk - base.spa;
  const [attack, unused] = lead > 0 ? ["atk", "spa"] : ["spa", "atk"];
  const knows = (member, id) => member.moves.some((move) => toID(move) === id);
  const needsSpeed =
    SPEED_ITEMS.includes(toID(set.item)) || SPEED_ABILITIES.includes(toID(set.ability));
  const isSlow = base.spe <= SLOW && !needsSpeed;
  const isIntimidating = toID(set.ability) === "intimidate" && knows(set, "fakeout");
  return {
    attack,
    unused,
    isOffensive: attacks.length >= 2 && base[attack] >= LEAST_ATTACK_STAT && !isIntimidating,
    wantsTrickRoom: isSlow && team.some((member) => knows(member, "trickroom")),
    isQuick: (base.spe >= QUICK || needsSpeed) && !knows(set, "trickroom"),
    isFast: base.spe >= FAST && !SPEED_ABILITIES.includes(toID(set.ability)),
    weakerSide: base.def < base.spd ? "def" : "spd",
  };
}

/** @param {object} dex @param {object} role @returns {object} */
function typicalNature(dex, role) {
  const outspeeds = role.isFast && role.isQuick;
  const plus = outspeeds ? "spe" : role.isOffensive ? role.attack : role.weakerSide;
  const minus = role.wantsTrickRoom ? "spe" : role.unused;
  return dex.natures.all().find((nature) => nature.plus === plus && nature.minus === minus);
}

/** @param {object} role @param {object} nature @returns {Object<string, number>} Stat points. */
function typicalPoints(role, { plus, minus }) {
  if (plus === "def" || plus === "spd") {
    return { hp: 32, def: 14, spd: 14, [plus]: 20 };
  }
  const attack = plus === "atk" || plus === "spa" ? plus : role.attack;
  if (plus === "spe" && !role.isOffensive) return { hp: 32, [attack]: 2, spe: 32 };
  if (plus === "spe" || (role.isQuick && minus !== "spe")) return { hp: 2, [attack]: 32, spe: 32 };
  return { hp: 32, [attack]: 32, [role.weakerSide]: 2 };
}

/**
 * At level 50 the first point costs 4 EVs and each further one 8, so 510 EVs buy one point fewer.
 * @param {Object<string, number>} points @returns {Object<string, number>}
 */
function asEvs(points) {
  const least = Math.min(...Object.values(points));
  const cost = (bought) => 8 * (bought === least ? bought - 1 : bought) - 4;
  return Object.fromEntries(Object.entries(points).map(([stat, bought]) => [stat, cost(bought)]));
}

/**
 * Fills in each set that has no stat points.
 * @param {object} dex @param {object[]} team @returns {string[]} What was missing.
 */
function fillInSpreads(dex, team) {
  if (dex.gen < FIRST_GEN_WITH_NATURES) return [];
  const isChampions = dex.currentMod.startsWith("champions");
  const missing = new Set();
  for (const set of team) {
    const given = dex.natures.get(set.nature);
    // In Showdown's Champions, a neutral nature other than Serious marks zero points as deliberate.
    const isMeant = isChampions && given.exists && !given.plus && given.id !== "serious";
    if (isMeant || Object.values(set.evs).some(Boolean)) continue;
    const role = roleOf(dex, set, team);
    missing.add(isChampions ? "stat points" : "EVs");
    if (!set.nature) missing.add("natures");
    set.nature ||= typicalNature(dex, role).name;
    const points = typicalPoints(role, dex.natures.get(set.nature));
    Object.assign(set.evs, isChampions ? points : asEvs(points));
  }
  return [...missing];
}

module.exports = { fillInSpreads };
