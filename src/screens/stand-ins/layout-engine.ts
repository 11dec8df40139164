import { loadYoga } from 'yoga-layout/load';

/** Stands in for `yoga-layout` in the bundle, whose chunks cannot wait at their top level. Ink reads it only to render. */
const layoutEngine = {};

export const layoutEngineLoaded: Promise<unknown> = loadYoga().then((yoga) => Object.assign(layoutEngine, yoga));

export default layoutEngine;
