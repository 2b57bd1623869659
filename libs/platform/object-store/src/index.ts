export { type ObjectStore, StoreError } from './object-store';
export * from './open-object-store';
