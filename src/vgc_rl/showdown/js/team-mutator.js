// Legal variants of given teams: members swapped, and moves, items and spreads changed.
"use strict";

const { formatOf } = require("./formats");
const { PRNG, Teams, TeamValidator, toID } = require("./sim");

const MOST_CHANGES = 4;
const ATTEMPTS = 20;
const LEAST_POWER = 70;
const LEAST_ACCURACY = 80;
/** Flags of moves that look strong, but are useless unless the team is built for them. */
const AWKWARD_FLAGS = ["charge", "recharge", "futuremove", "cantusetwice"];

class TeamMutator {
  /** @param {string} format @param {string[]} teams Packed. @param {string} seed */
  constructor(format, teams, seed) {
    this.validator = TeamValidator.get(formatOf(format));
    this.dex = this.validator.dex;
    this.prng = new PRNG(seed);
    this.teams = teams.map((team) => Teams.unpack(team));
    this.sets = this.teams.flat();
    this.playedMoves = new Set(this.sets.flatMap((set) => set.moves.map(toID)));
    this.items = this.sets.map((set) => set.item).filter((item) => !this.isSignature(item));
    this.learnable = new Map();
  }

  /** @param {string} item @returns {boolean} Whether it is made for one species. */
  isSignature(item) {
    return Boolean(this.dex.items.get(item).itemUser);
  }

  /** @param {object} set @returns {string} The category of most of its attacks. */
  leaning(set) {
    const count = (kind) => set.moves.filter((m) => this.dex.moves.get(m).category === kind).length;
    return count("Physical") > count("Special") ? "Physical" : "Special";
  }

  /** @param {object} set @returns {object[]} Learnable moves that are strong or in a given team. */
  worthLearning(set) {
    const { id } = this.dex.species.get(set.species);
    if (!this.learnable.has(id)) {
      const moves = [...this.dex.species.getMovePool(id)].map((move) => this.dex.moves.get(move));
      const isGood = (move) =>
        move.basePower >= LEAST_POWER &&
        (move.accuracy === true || move.accuracy >= LEAST_ACCURACY) &&
        !move.selfdestruct &&
        !AWKWARD_FLAGS.some((flag) => move.flags[flag]);
      this.learnable.set(
        id,
        moves.filter((move) => this.playedMoves.has(move.id) || isGood(move)),
      );
    }
    return this.learnable.get(id);
  }

  /** @param {object} set @returns {object} */
  withOtherMove(set) {
    const [known, category] = [set.moves.map(toID), this.leaning(set)];
    const fitting = this.worthLearning(set).filter(
      (move) => !known.includes(move.id) && [category, "Status"].includes(move.category),
    );
    if (!fitting.length) return set;
    const place = this.prng.random(set.moves.length);
    return { ...set, moves: set.moves.with(place, this.prng.sample(fitting).name) };
  }

  /** @param {object} set @returns {object} */
  withOtherItem(set) {
    if (this.isSignature(set.item) || !this.items.length) return set;
    return { ...set, item: this.prng.sample(this.items) };
  }

  /** @param {object} set @returns {object} The set, with the spread of a similar attacker. */
  withOtherSpread(set) {
    let donor;
    do donor = this.prng.sample(this.sets);
    while (this.leaning(donor) !== this.leaning(set) && !this.prng.randomChance(1, ATTEMPTS));
    return { ...set, nature: donor.nature, evs: donor.evs, ivs: donor.ivs };
  }

  /** @param {object[]} team @returns {object[]} With one change that breaks no clause, if any. */
  changed(team) {
    const swapped = () => this.prng.sample(this.sets);
    const changes = [
      swapped,
      swapped,
      this.withOtherMove,
      this.withOtherItem,
      this.withOtherSpread,
    ];
    const number = (set) => this.dex.species.get(set.species).num;
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const place = this.prng.random(team.length);
      const set = this.prng.sample(changes).call(this, team[place]);
      const clashes = (other, i) =>
        i !== place && (number(other) === number(set) || (set.item && other.item === set.item));
      if (set !== team[place] && !team.some(clashes)) return team.with(place, set);
    }
    return team;
  }

  /** @returns {?string} Packed; null if Showdown refuses it. */
  variant() {
    let team = this.prng.sample(this.teams);
    for (let left = 1 + this.prng.random(MOST_CHANGES); left; left--) team = this.changed(team);
    const sets = structuredClone(team); // Validating rewrites them.
    return this.validator.validateTeam(sets) ? null : Teams.pack(sets);
  }
}

/**
 * Returns `count` new legal teams, or fewer if hardly any can be made.
 * @param {{format: string, teams: string[], count: number, seed: string}} args @returns {string[]}
 */
function mutateTeams({ format, teams, count, seed }) {
  const mutator = new TeamMutator(format, teams, seed);
  const [given, variants] = [new Set(teams), new Set()];
  for (let attempt = 0; variants.size < count && attempt < ATTEMPTS * count; attempt++) {
    const variant = mutator.variant();
    if (variant && !given.has(variant)) variants.add(variant);
  }
  return [...variants];
}

module.exports = { mutateTeams };
