// A Pokémon gains some fields as it fights. V8 is quicker when all have them from the start.
"use strict";

const { Side } = require("../sim");

function installPokemonShape() {
  const { addPokemon } = Side.prototype;
  Side.prototype.addPokemon = function (set) {
    const pokemon = addPokemon.call(this, set);
    // `terastallized` is left out: Showdown deletes it, which would make the whole object slow.
    if (pokemon) {
      pokemon.lastMoveTargetLoc = undefined;
      pokemon.staleness = undefined;
      pokemon.pendingStaleness = undefined;
    }
    return pokemon;
  };
}

module.exports = { installPokemonShape };
