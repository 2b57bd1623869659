import { dialectOfTag } from '@aviso/rest';
import type { OpenAPIObject } from '@nestjs/swagger';

const REFERENCE = /"#\/components\/schemas\/([^"]+)"/g;

interface Operation {
  readonly tags?: string[];
  readonly parameters?: { name: string; schema: { enum?: string[] } }[];
}

/** The API's description without the routes, schemas and catalogues of the dialects that are not on offer. */
export function describeOffered(whole: OpenAPIObject, offered: readonly string[]): OpenAPIObject {
  const hidden = new Set<string>();
  const paths = structuredClone(whole.paths);
  for (const [path, item] of Object.entries(paths)) {
    const dialects = operationsOf(item).flatMap(({ tags = [] }) =>
      tags.flatMap((tag) => dialectOfTag(tag) ?? []),
    );
    for (const dialect of dialects.filter((name) => !offered.includes(name))) {
      hidden.add(dialect);
      Reflect.deleteProperty(paths, path);
    }
  }
  if (hidden.size === 0) return whole;

  const operations = Object.values(paths).flatMap(operationsOf);
  for (const { name, schema } of operations.flatMap(({ parameters = [] }) => parameters))
    if (name === 'catalogue') schema.enum = schema.enum?.filter((catalogue) => !hidden.has(catalogue));

  const all = whole.components?.schemas ?? {};
  const used = new Set(referencesIn(paths));
  // A set's iterator also visits what is added on the way, so this follows references to any depth.
  for (const name of used) for (const inner of referencesIn(all[name])) used.add(inner);
  const schemas = Object.fromEntries(Object.entries(all).filter(([name]) => used.has(name)));
  return { ...whole, paths, components: { ...whole.components, schemas } };
}

function operationsOf(pathItem: object): Operation[] {
  return Object.values(pathItem) as Operation[];
}

function referencesIn(part: unknown): string[] {
  return [...JSON.stringify(part).matchAll(REFERENCE)].map(([, name]) => name as string);
}
