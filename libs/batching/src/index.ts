export * from './batcher';
export * from './chore';
export * from './group-by';
