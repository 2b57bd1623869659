export { Readiness } from './readiness';
export * from './start-services';
export { SCHEMAS } from './storage';
