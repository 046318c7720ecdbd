// Finds the species and forme that an everyday name means, where Showdown's aliases do not.
"use strict";

const { toID } = require("./sim");

// Maps the games' words for formes to Showdown's.
const SYNONYMS = new Map(
  Object.entries({
    alolan: "alola",
    galarian: "galar",
    hisuian: "hisui",
    paldean: "paldea",
    jumbo: "super",
    medium: "average",
  }),
);
const GENDERS = { female: "F", "♀": "F", male: "M", "♂": "M" };
const FILLERS = new Set(
  `form forme style mask breed rider family of size variety flower sea pattern plumage mode
  standard normal trim face cloak core sword shield many battles`.split(/\s+/),
);

/** @param {string} text @returns {string} Without accents or full-width letters. */
function plainLetters(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "");
}

/** @param {string} text @returns {string[]} */
function wordsOf(text) {
  const lower = plainLetters(text).toLowerCase().replace(/['’]/g, "");
  const words = lower.match(/[\p{L}\p{N}]+|[♀♂]/gu) ?? [];
  return words.filter((word) => !FILLERS.has(word)).map((word) => SYNONYMS.get(word) ?? word);
}

/** @param {string[]} words @returns {string} A key that ignores the words' order. */
const keyOf = (words) => [...new Set(words)].sort().join(" ");

class SpeciesNames {
  /** @param {object} dex */
  constructor(dex) {
    this.dex = dex;
    this.byWords = null;
  }

  /** @returns {Map<string, string>} Species names by their words' key, built on first use. */
  index() {
    if (this.byWords) return this.byWords;
    this.byWords = new Map();
    const add = (words, name) => {
      if (!this.byWords.has(keyOf(words))) this.byWords.set(keyOf(words), name);
    };
    for (const species of this.dex.species.all()) {
      for (const name of [species.name, ...(species.cosmeticFormes ?? [])]) {
        add(wordsOf(name), name);
      }
      add(wordsOf(`${species.name} ${species.baseForme}`), species.name);
      // A Mega goes by its base species too, as in "Mega Meowstic". The first is the male.
      if (species.forme.endsWith("-Mega")) add(wordsOf(`${species.baseSpecies} Mega`), species.name);
      if (species.forme.startsWith("Paldea-")) {
        add(wordsOf(species.name.replace("Paldea", "")), species.name);
        add(wordsOf(`${species.baseSpecies} Paldea`), species.name); // The first is Combat Breed.
      }
    }
    return this.byWords;
  }

  /** @param {string} text @returns {?object} The species that Showdown's own lookup finds. */
  byAlias(text) {
    const species = this.dex.species.get(plainLetters(text));
    return species.exists && !/[^\x00-\x7f]/.test(wordsOf(text).join("")) ? species : null;
  }

  /** @param {string} text @returns {?object} */
  byItsWords(text) {
    const name = this.index().get(keyOf(wordsOf(text).filter((word) => !GENDERS[word])));
    return name ? this.dex.species.get(name) : null;
  }

  /** @param {string} text @returns {boolean} */
  isSpecies(text) {
    return Boolean(this.byAlias(text) ?? this.byItsWords(text));
  }

  /**
   * Returns the game's only forme of a species, which sites leave unnamed (Floette in Champions).
   * @param {object} species @returns {object}
   */
  inThisGame(species) {
    if (!species.isNonstandard) return species;
    const formes = (species.otherFormes ?? []).map((name) => this.dex.species.get(name));
    const present = formes.filter((forme) => !forme.isNonstandard && !forme.battleOnly);
    return present.length === 1 ? present[0] : species;
  }

  /**
   * @param {{species: string, name?: string, speciesId?: string, forme?: string, gender?: string}}
   *   written In `A (B)`, B is the species, or A's forme.
   * @returns {{species: ?object, gender: string}}
   */
  find({ species: given, name = "", speciesId = "", forme = "", gender = "" }) {
    const text = `${given} ${forme}`.trim();
    const aliased = this.byAlias(text);
    const isExact = aliased?.id === toID(plainLetters(text));
    let species = isExact ? aliased : null;
    species ??= (name && this.byItsWords(`${name} ${text}`)) || aliased || this.byItsWords(text);
    const byId = this.byAlias(speciesId);
    if (byId && (!species || (species.num === byId.num && !species.forme))) species = byId;

    const stated = gender || (GENDERS[wordsOf(text).find((word) => GENDERS[word])] ?? "");
    const femaleForme = species?.isMega ? "F-Mega" : "F";
    const female = species && this.dex.species.get(`${species.baseSpecies}-${femaleForme}`);
    if (female?.forme === femaleForme && stated && species.gender !== stated) {
      const namesItsGender = species.forme === femaleForme || wordsOf(text).includes("m");
      if (namesItsGender) throw new Error(`${text} cannot have the gender ${stated}.`);
      species = female;
    }
    return { species: species && this.inThisGame(species), gender: stated };
  }
}

module.exports = { SpeciesNames, plainLetters };
