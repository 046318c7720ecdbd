// Showdown recomputes a handler's priority, from concatenated property names, each time that it
// finds the handler. Most of the result depends only on the effect, and is cached here.
"use strict";

const { Battle, Pokemon } = require("../sim");

/** Handlers whose priority depends on more than their effect and their holder's speed. */
const SPECIAL = /SwitchIn$|RedirectTarget$|^onAllyTryHitSide$/;

function installHandlerOrder() {
  const { resolvePriority } = Battle.prototype;
  /** @type {Map<string, ?WeakMap<object, object>>} By the handler's name, and then its effect. */
  const known = new Map();

  Battle.prototype.resolvePriority = function (handler, name) {
    const { effect, effectHolder, state } = handler;
    let places = known.get(name);
    if (places === undefined) known.set(name, (places = SPECIAL.test(name) ? null : new WeakMap()));
    const isOwn = effectHolder instanceof Pokemon && state.target === effectHolder;
    if (!places || !isOwn) return resolvePriority.call(this, handler, name);
    const place = places.get(effect);
    if (place === undefined) {
      const { order, priority, subOrder } = resolvePriority.call(this, handler, name);
      places.set(effect, { order, priority, subOrder });
    } else {
      handler.order = place.order;
      handler.priority = place.priority;
      handler.subOrder = place.subOrder;
      handler.speed = effectHolder.speed;
    }
    return handler;
  };
}

module.exports = { installHandlerOrder };
