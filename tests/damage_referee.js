// Plays attacks in ordinary battles of stock Showdown, through choices, to check the calculator.
// Usage: node damage_referee.js SHOWDOWN_PACKAGE < QUESTIONS.json
"use strict";

const { Battle, Teams } = require(require("node:path").join(process.argv[2], "dist", "sim"));

const IDLE = Array(3).fill("Snorlax|||noability|splash||||||50|");
const BY_SHARE_OF_HP = ["endeavor", "ruination", "superfang"];
const REPLIES = { suckerpunch: "tackle", thunderclap: "tackle", upperhand: "quickattack" };

/** Calls `act` just before the first side's lead first moves, with the field as asked. */
function play({ format, sets, move, weather, terrain, stages, tailwind }, isHigh, act) {
  const battle = new Battle({ formatid: format });
  const fixed = { 16: isHigh ? 0 : 15, 20: isHigh ? 19 : 0, 100: 0 };
  const last = (count) => (isHigh && count < 8 ? 0 : count - 1);
  battle.prng.random = (from, to) => (to ? from : (fixed[from] ?? last(from)));
  battle.prng.randomChance = (chances, of) => of === 100 || chances >= of;
  const moves = [move, REPLIES[move] ?? "splash"];
  sets.forEach((set, n) => {
    const team = Teams.unpack([set, ...IDLE].join("]"));
    team[0].moves = [moves[n]];
    battle.setPlayer(`p${n + 1}`, { team });
  });
  battle.makeChoices("team 1234", "team 1234");
  const pair = battle.sides.map((side) => side.active[0]);
  const { runMove } = battle.actions;
  let isReady = false;
  battle.actions.runMove = (used, user, ...rest) => {
    if (user !== pair[0]) return;
    if (!isReady) {
      isReady = true;
      battle.field.clearWeather();
      battle.field.clearTerrain();
      pair.forEach((pokemon, n) => {
        pokemon.clearBoosts();
        Object.assign(pokemon.boosts, stages[n]);
        if (tailwind[n]) pokemon.side.addSideCondition("tailwind", pokemon);
      });
      if (weather) battle.field.setWeather(weather, pair[0].side.active[1]);
      if (terrain) battle.field.setTerrain(terrain, pair[0].side.active[1]);
      act(pair);
    }
    runMove.call(battle.actions, used, user, ...rest);
    if (pair[0].volatiles.twoturnmove) runMove.call(battle.actions, used, user, ...rest);
    throw pair; // The rest of the turn is of no interest.
  };
  const choice = (pokemon, n) => {
    const isAimed = battle.actions.targetTypeChoices(battle.dex.moves.get(moves[n]).target);
    return `move 1${isAimed ? " 1" : ""}${pokemon.canMegaEvo ? " mega" : ""}, move 1`;
  };
  try {
    battle.makeChoices(...pair.map(choice));
  } catch (thrown) {
    if (thrown !== pair) throw thrown;
  }
  return pair;
}

function answer(question) {
  let speeds;
  const rolls = [false, true];
  const faints = rolls.map((isHigh) => {
    const pair = play(question, isHigh, (both) => (speeds = both.map((one) => one.getStat("spe"))));
    return !pair[1].hp;
  });
  const damage = rolls.map((isHigh) => {
    // With HP to spare, the whole of the damage shows, and no berry heals it.
    const factor = BY_SHARE_OF_HP.includes(question.move) ? 1 : 20;
    let lost = 0;
    play(question, isHigh, ([, target]) => {
      const { damage } = target;
      target.hp = target.maxhp *= factor;
      target.damage = (...args) => {
        const taken = damage.apply(target, args);
        lost += taken;
        return taken;
      };
    });
    return lost;
  });
  return { speeds, faints, damage };
}

const questions = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
process.stdout.write(JSON.stringify(questions.map(answer)));
