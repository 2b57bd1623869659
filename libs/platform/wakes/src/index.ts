export * from './merge-wakes';
export * from './nearby-wakes';
export * from './wake-record';
export * from './waker';
