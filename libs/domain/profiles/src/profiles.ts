import type { ProfileDefinition } from './definition';
import { Profile } from './profile';

/** The profiles of an installation. A faulty definition throws here, at start-up, and never at an attempt. */
export class Profiles {
  readonly names: string[];
  /** The names of those that may be chosen. The others serve only the endpoints that already have them. */
  readonly offered: string[];
  private readonly byName = new Map<string, Profile>();

  constructor(definitions: readonly ProfileDefinition[], offered?: readonly string[]) {
    for (const definition of definitions) {
      if (this.byName.has(definition.name)) throw new Error(`Profile "${definition.name}" is defined twice`);
      this.byName.set(definition.name, compile(definition));
    }
    this.names = [...this.byName.keys()];
    this.offered = this.names.filter((name) => offered?.includes(name) ?? true);
  }

  get all(): Profile[] {
    return [...this.byName.values()];
  }

  find(name: string): Profile | undefined {
    return this.byName.get(name);
  }
}

function compile(definition: ProfileDefinition): Profile {
  try {
    return new Profile(definition);
  } catch (cause) {
    throw new Error(`Profile "${definition.name}": ${(cause as Error).message}`, { cause });
  }
}
