// Common random numbers, for comparing choices. Trials with the same sample number get the same
// result for the same random event (a miss, a critical hit, a damage roll). Each block of `STRATA`
// sample numbers covers every roll's range evenly.
"use strict";

const STRATA = 8;

/** @param {number} a @param {number} b @returns {number} 32 well-mixed bits. */
function mix(a, b) {
  let bits = Math.imul(a ^ (a >>> 15), 0x85ebca6b) + Math.imul(b + 1, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** A Latin hypercube. @param {number} roll @param {number} number @returns {number} 32 bits. */
function stratified(roll, number) {
  const run = mix(roll, Math.floor(number / STRATA));
  const own = mix(run, number % STRATA);
  let rank = 0;
  for (let other = 0; other < STRATA; other++) if (mix(run, other) < own) rank++;
  return Math.floor((rank * 2 ** 32 + mix(own, 0)) / STRATA);
}

/** @param {?object} pokemon @returns {number} */
function placeOf(pokemon) {
  return pokemon ? 1 + 6 * pokemon.side.n + pokemon.position : 0;
}

/** @param {object} battle @param {number} seed @param {number} number */
function dealDice(battle, seed, number) {
  const { prng } = battle;
  const scale = prng.random;
  const counts = new Map();
  prng.random = (from, to) => {
    const target = battle.activeMove?.spreadHit ? battle.activeTarget : null;
    const facts = [battle.turn, placeOf(battle.activePokemon), placeOf(target), from ?? 0, to ?? 0];
    const purpose = facts.reduce(mix, seed);
    const count = counts.get(purpose) ?? 0;
    counts.set(purpose, count + 1);
    return scale.call({ rng: { next: () => stratified(mix(purpose, count), number) } }, from, to);
  };
}

module.exports = { dealDice };
