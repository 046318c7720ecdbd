// Showdown's simulator, from the package folder given on the command line.
"use strict";

const path = require("node:path");

module.exports = require(path.join(process.argv[2], "dist", "sim"));
