export * from './duration';
export * from './ids';
export * from './limits';
export * from './realm';
export * from './records';
export * from './topics';
