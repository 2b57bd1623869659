export * from './batcher';
export * from './chore';
export * from './flatten';
export * from './group-by';
export * from './reminders';
export * from './turns';
