export { type Cut, cutItems, cutMembers, type Member } from './cut';
export * from './outline';
export * from './read';
export * from './skim';
export * from './write';
export * from './unwrap';
