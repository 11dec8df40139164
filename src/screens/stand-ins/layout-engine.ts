import { loadYoga } from 'yoga-layout/load';

/** Replaces `yoga-layout`, whose top-level await cannot be bundled. This object is filled in before Ink renders. */
const layoutEngine = {};

export const layoutEngineLoaded: Promise<unknown> = loadYoga().then((yoga) => Object.assign(layoutEngine, yoga));

export default layoutEngine;
