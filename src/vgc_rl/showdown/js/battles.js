// Runs many battles: takes a batch of choices, and returns what each side then sees.
"use strict";

const { formatOf } = require("./formats");
const { keepRequest, rebuild } = require("./rebuild");
const { Battle } = require("./sim");

const SIDES = ["p1", "p2"];

/**
 * @typedef {{id: number, format: string, teams: string[], seed: string, openSheets: boolean,
 *   position: ?import("./rebuild").Determinization}} Start
 * @typedef {{lines: string[], request: ?object}} View
 * @typedef {{id: number, views?: View[], ended?: boolean, winner?: ?number, error?: string}} Update
 * @typedef {{battle: object, refusals: string[], release: ?() => void}} Table
 */

/** @type {Map<number, Table>} */
const tables = new Map();

/** @param {Start} start @returns {object} */
function begin({ format, teams, seed }) {
  const battle = new Battle({ format: formatOf(format), seed });
  SIDES.forEach((side, n) => {
    battle.setPlayer(side, { name: side, team: teams[n] });
    battle.sides[n].emitRequest = keepRequest;
  });
  return battle;
}

/** @param {number} id */
function clear(id) {
  tables.get(id)?.release?.();
  tables.delete(id);
}

/** @param {number} id @param {{battle: object, release: ?() => void}} guest */
function seat(id, { battle, release }) {
  const table = { battle, refusals: ["", ""], release };
  tables.set(id, table);
  battle.send = (type, message) => {
    if (type !== "sideupdate") return;
    const [side, line] = message.split("\n");
    if (line.startsWith("|error|")) table.refusals[SIDES.indexOf(side)] = line;
  };
}

/** @param {Start} start */
function open(start) {
  const battle = start.position ? rebuild(start.position, start.seed) : begin(start);
  seat(start.id, { battle, release: null });
  if (start.openSheets && !start.position) battle.showOpenTeamSheets();
}

/**
 * The new log lines, as each side would get them from a server.
 * @param {string[]} log @param {number} from @returns {string[][]}
 */
function splitLog(log, from) {
  const seen = [[], []];
  for (let i = from; i < log.length; i++) {
    const line = log[i];
    if (line.startsWith("|split|")) {
      const owner = SIDES.indexOf(line.slice("|split|".length));
      const [secret, shared] = [log[++i], log[++i]];
      if (secret) seen[owner].push(secret);
      if (shared) seen[1 - owner].push(shared);
    } else if (line !== "|" && !line.startsWith("|t:|")) {
      seen[0].push(line);
      seen[1].push(line);
    }
  }
  return seen;
}

/** @param {number} id @param {number} logStart @returns {Update} */
function report(id, logStart) {
  const { battle, refusals } = tables.get(id);
  const seen = splitLog(battle.log, logStart);
  battle.sentLogPos = battle.log.length;
  const views = battle.sides.map((side, n) => {
    if (refusals[n]) seen[n].push(refusals[n]);
    // A side gets no request if it is waiting, or if its choice stands while the other retries.
    const asked = !battle.ended && !side.isChoiceDone();
    refusals[n] = "";
    return { lines: seen[n], request: asked ? side.activeRequest : null };
  });
  if (battle.ended) clear(id);
  const winner = battle.winner ? SIDES.indexOf(battle.winner) : null;
  return { id, views, ended: battle.ended, winner };
}

/**
 * Runs `action` and reports on the battle. An exception ends only that battle.
 * @param {number} id @param {() => void} action @returns {Update}
 */
function guarded(id, action) {
  try {
    const logStart = tables.get(id)?.battle.log.length ?? 0;
    action();
    return report(id, logStart);
  } catch (error) {
    tables.delete(id);
    return { id, error: error.stack };
  }
}

/** @param {object} battle @param {Array<?string>} choices One for each side, or null. */
function answer(battle, choices) {
  choices.forEach((choice, n) => {
    // A rejected choice can leave its first slot's action set, which must not count as an answer.
    if (choice !== null && !battle.choose(SIDES[n], choice)) battle.sides[n].clearChoice();
  });
}

/**
 * @param {{drop: number[], start: Start[], choices: Array<[number, Array<?string>]>}} batch
 * @returns {Update[]}
 */
function advance({ drop, start, choices }) {
  for (const id of drop) clear(id);
  return [
    ...choices.map(([id, pair]) => guarded(id, () => answer(battleById(id), pair))),
    ...start.map((spec) => guarded(spec.id, () => open(spec))),
  ];
}

/**
 * Registers a battle that is built elsewhere, and plays its first choices.
 * @param {number} id @param {() => {battle: object, release: () => void}} build
 * @param {Array<?string>} choices @returns {Update}
 */
function host(id, build, choices) {
  clear(id);
  return guarded(id, () => {
    seat(id, build());
    answer(battleById(id), choices);
  });
}

/** @param {number} id @returns {object} */
function battleById(id) {
  return tables.get(id).battle;
}

module.exports = { advance, answer, battleById, begin, host };
