import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { say } from '../language/language';
import { Field } from './form';
import { toInputValue, toInstant } from './period';

interface FilterProps {
  /** Its parameter in the address. */
  readonly name: string;
  readonly label: string;
}

/** A list's filter. It is kept in the address, so a view can be bookmarked or sent to a colleague. */
export function useFilter(name: string): [value: string, setValue: (value: string) => void] {
  const [params, setParams] = useSearchParams();
  function setValue(value: string): void {
    const next = new URLSearchParams(params);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  }
  return [params.get(name) ?? '', setValue];
}

/** An option is a value and its text. Without a text it shows the value. */
export function ChoiceFilter({ name, label, options }: FilterProps & { options: string[][] }): ReactNode {
  const [chosen, choose] = useFilter(name);
  return (
    <Field label={label}>
      {(props) => (
        <select {...props} value={chosen} onChange={({ target }) => choose(target.value)}>
          <option value="">{say('All', 'Todos')}</option>
          {options.map(([value, text = value]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function MomentFilter({ name, label }: FilterProps): ReactNode {
  const [time, setTime] = useFilter(name);
  return (
    <Field label={label}>
      {(props) => (
        <input
          {...props}
          type="datetime-local"
          value={toInputValue(time)}
          onChange={({ target }) => setTime(toInstant(target.value) ?? '')}
        />
      )}
    </Field>
  );
}

/** Applies what was typed on Enter, or when the field is left. */
export function TextFilter({ name, label }: FilterProps): ReactNode {
  const [text, setText] = useFilter(name);
  const apply = ({ value }: HTMLInputElement): void => {
    if (value.trim() !== text) setText(value.trim());
  };
  return (
    <Field label={label}>
      {(props) => (
        <input
          {...props}
          // The address may change by itself, as when the filters are cleared. A new `key` would lose the focus.
          ref={(input) => {
            if (input && input !== document.activeElement) input.value = text;
          }}
          type="search"
          onBlur={({ target }) => apply(target)}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && apply(currentTarget)}
        />
      )}
    </Field>
  );
}
