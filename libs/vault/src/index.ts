export * from './schema';
export * from './vault';
