import { isIndex, Outline, type JsonPlace } from '@aviso/raw-json';
import type { RequestFacts, Placeholders } from '../placeholders';
import { dataPathOf } from './syntax';

/** The values of one attempt's placeholders. The event's data is scanned once at most, and only if a path needs it. */
export class EventValues {
  private json?: string;
  private outline?: Outline;
  private readonly children = new Map<JsonPlace, Map<string, JsonPlace> | JsonPlace[]>();

  constructor(
    private readonly attempt: RequestFacts,
    private readonly placeholders: Placeholders,
  ) {}

  /** The value as JSON, and a part of the data just as it was published. What is missing is `null`. */
  sourceOf(name: string): string {
    const path = dataPathOf(name);
    if (!path) {
      const read = Object.hasOwn(this.placeholders, name) ? this.placeholders[name] : undefined;
      return JSON.stringify(read?.(this.attempt) ?? null);
    }
    this.json ??= this.attempt.event.data.toString();
    if (path.length === 0) return this.json;

    const outline = (this.outline ??= new Outline(this.json));
    let place: JsonPlace | undefined = outline.root;
    for (const segment of path) {
      place = this.childOf(outline, place, segment);
      if (place === undefined) return 'null';
    }
    return outline.sourceOf(place);
  }

  private childOf(outline: Outline, parent: JsonPlace, segment: string): JsonPlace | undefined {
    const kind = outline.kindOf(parent);
    if (kind !== 'object' && kind !== 'array') return undefined;
    const children =
      this.children.get(parent) ?? (kind === 'object' ? outline.membersOf(parent) : outline.itemsOf(parent));
    this.children.set(parent, children);
    if (children instanceof Map) return children.get(segment);
    return isIndex(segment) ? children[Number(segment)] : undefined;
  }
}
