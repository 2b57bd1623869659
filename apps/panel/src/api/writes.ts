import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useRef } from 'react';
import { isFramed } from '../storage';
import type { ApiError } from './client';
import { type Send, send } from './keyed-send';
import { queryClient, refresh } from './queries';

export type { Send };

export type Write<Answer, Input = void> = Pick<
  UseMutationResult<Answer, ApiError, Input>,
  'data' | 'error' | 'isIdle' | 'isPending' | 'isSuccess' | 'isError' | 'variables' | 'reset'
> & { readonly mutate: (input: Input) => void };

interface Reactions<Answer, Input> {
  readonly onSuccess?: (answer: Answer, input: Input) => unknown;
  readonly onError?: (error: ApiError, input: Input) => unknown;
}

// A browser that denies a frame its storage may deny it a channel too.
const otherTabs = isFramed ? undefined : new BroadcastChannel('aviso.writes');
otherTabs?.addEventListener('message', () => document.hidden || void refresh());

// Leaving would not stop a write that is out, and would lose its answer, which may hold a secret that is shown once.
addEventListener('beforeunload', (event) =>
  queryClient.isMutating() > 0 ? event.preventDefault() : undefined,
);

/**
 * The one way to change something. It ignores a second click while the first is out. Afterwards every tab reads again,
 * even after a failure: the write may have happened all the same, or been refused because the page was out of date.
 */
export function useWrite<Answer, Input = void>(
  perform: (send: Send, input: Input) => Promise<Answer>,
  { onSuccess, onError }: Reactions<Answer, Input> = {},
): Write<Answer, Input> {
  // React shows `isPending` only at its next render, which a second click can precede.
  const isOut = useRef(false);
  const mutation = useMutation({
    mutationFn: async (input: Input) => perform(send, input),
    onSuccess: (answer, input) => void onSuccess?.(answer, input),
    onError: (error, input) => void onError?.(error, input),
    onSettled() {
      isOut.current = false;
      otherTabs?.postMessage('written');
      void refresh();
    },
  });
  return {
    ...mutation,
    mutate(input) {
      if (isOut.current) return;
      isOut.current = true;
      mutation.mutate(input);
    },
  };
}
