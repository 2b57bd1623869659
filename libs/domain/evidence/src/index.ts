export * from './entries/context';
export * from './entries/entry';
export * from './log/checkpoint';
export * from './log/frontier';
export * from './log/hashes';
export * from './log/note';
export * from './log/proofs';
