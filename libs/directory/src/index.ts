export * from './endpoints';
export * from './keys';
