import { type ReactNode, useState } from 'react';
import type { EventType } from '../api/client';
import { type Fault, InputError } from '../api/faults';
import { describe, groupsOf } from '../catalogue/families';
import { say } from '../language/language';
import { Field, FieldGroup } from '../parts/form';
import { wordsOf } from './options/texts';

interface Props {
  readonly types: readonly EventType[];
  readonly initial: readonly string[];
  readonly fault: Fault | undefined;
}

/** The patterns in a form's picker. It refuses "some" with none picked, because the API takes an empty list for all. */
export function pickedPatterns(form: FormData): string[] {
  if (form.get('scope') === 'all') return [];
  const patterns = [...form.getAll('pattern').map(String), ...wordsOf(String(form.get('other_patterns')))];
  if (patterns.length > 0) return patterns;
  throw new InputError('events', say('Choose at least one event.', 'Elige al menos un evento.'));
}

export function PatternPicker({ types, initial, fault }: Props): ReactNode {
  const families = groupsOf(types);
  const offered = [...types.map(({ type }) => type), ...families.flatMap(({ wildcard }) => wildcard ?? [])];
  const [takesAll, setTakesAll] = useState(initial.length === 0 || initial.includes('*'));
  const [picked, setPicked] = useState(initial);

  function box(pattern: string, hint: string | null, isCovered = false): ReactNode {
    const isPicked = picked.includes(pattern);
    const toggle = (): void =>
      setPicked(isPicked ? picked.filter((other) => other !== pattern) : [...picked, pattern]);
    return (
      <label key={pattern} className="check">
        {/* A disabled box is not submitted, so a wildcard stands for its types alone. */}
        <input
          type="checkbox"
          name="pattern"
          value={pattern}
          checked={isPicked || isCovered}
          disabled={isCovered}
          onChange={toggle}
        />
        <span>
          <code>{pattern}</code>
          <small>{hint}</small>
        </span>
      </label>
    );
  }

  return (
    <FieldGroup label={say('Events', 'Eventos')} fault={fault}>
      <div className="row">
        <label className="check">
          <input
            type="radio"
            name="scope"
            value="all"
            checked={takesAll}
            onChange={() => setTakesAll(true)}
          />
          {say('All events', 'Todos los eventos')}
        </label>
        <label className="check">
          <input
            type="radio"
            name="scope"
            value="some"
            checked={!takesAll}
            onChange={() => setTakesAll(false)}
          />
          {say('Only some', 'Solo algunos')}
        </label>
      </div>
      {!takesAll && (
        <>
          <div className="families">
            {families.map(({ wildcard, members }) => (
              <div key={wildcard} role="group" aria-label={wildcard?.slice(0, -2) ?? say('Others', 'Otros')}>
                {wildcard &&
                  box(
                    wildcard,
                    say('All of these, and any added later', 'Todos estos y los que se añadan después'),
                  )}
                {members.map((entry) =>
                  box(entry.type, describe(entry), wildcard !== null && picked.includes(wildcard)),
                )}
              </div>
            ))}
          </div>
          <Field
            label={say('Other types', 'Otros tipos')}
            hint={say(
              'Separated by commas. A last .* takes everything under it.',
              'Separados por comas. Un .* al final incluye todo lo que sigue.',
            )}
          >
            {(props) => (
              <input
                {...props}
                name="other_patterns"
                defaultValue={initial
                  .filter((pattern) => pattern !== '*' && !offered.includes(pattern))
                  .join(', ')}
              />
            )}
          </Field>
        </>
      )}
    </FieldGroup>
  );
}
