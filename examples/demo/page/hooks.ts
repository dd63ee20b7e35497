import type { Client, ClientEvents } from '@lobby-sdk/gateway/client';
import { createContext } from 'preact';
import { useContext, useEffect, useLayoutEffect, useState } from 'preact/hooks';

export interface Session {
  client: Client;
  /** Shows why a request failed, if it does. */
  attempt(request: Promise<unknown>): void;
}

export const SessionContext = createContext<Session>(undefined as never);
export const useSession = (): Session => useContext(SessionContext);

/** Renders again after each of these events. The state itself stays in the client. */
export function useEvents(client: Client, ...events: (keyof ClientEvents)[]): void {
  const [, setCount] = useState(0);
  useLayoutEffect(() => {
    const stops = events.map((event) => client.on(event, () => setCount((count) => count + 1)));
    return () => stops.forEach((stop) => stop());
  }, [client]);
}

/** The latest answer to a question that is asked again and again. */
export function usePoll<Value>(everyMs: number, ask: () => Promise<Value>): Value | undefined {
  const [value, setValue] = useState<Value>();
  useEffect(() => {
    let isStopped = false;
    const poll = async (): Promise<void> => {
      await ask().then(setValue, () => {});
      setTimeout(() => isStopped || poll(), everyMs);
    };
    void poll();
    return () => void (isStopped = true);
  }, []);
  return value;
}

/** The answer to a question that is asked again whenever one of `inputs` changes. */
export function useAnswer<Value>(ask: () => Promise<Value>, inputs: unknown[]): Value | undefined {
  const [value, setValue] = useState<Value>();
  useEffect(() => void ask().then(setValue, () => {}), inputs);
  return value;
}
