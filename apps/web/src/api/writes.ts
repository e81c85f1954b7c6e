import { useMutation, useQueryClient, type UseMutationResult } from '@tanstack/react-query';

/** After a write, the page is read again at once, without waiting for its events. */
export function useWrite<Answer>(
  write: () => Promise<Answer>,
  onDone?: (answer: Answer) => void,
): UseMutationResult<Answer, Error, void> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: write,
    onSuccess(answer) {
      onDone?.(answer);
      void client.invalidateQueries();
    },
  });
}
