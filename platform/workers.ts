import type { Thread } from "./contract.ts";
import { host } from "./host.ts";
import type { Answer, Order } from "./serve.ts";

// The workers that queries and file readers all share. They are started as they are first wanted.

/** Idle workers stay, compiled and warm, for this long. Those that hold up the process stay less. */
const IDLE_MS = 5000, HOLDING_IDLE_MS = 25;

/** `lost` is why the worker stopped. */
export type Outcome = Answer | { readonly lost: string };

/** What uses the workers. */
export interface Tenant {
  /** Whether it waits for an answer, so that the process must stay. */
  readonly waits: boolean;
  /** Called when a worker may have room for a job. */
  dispatch(): void;
}

export class Member {
  /** For each work that it has been sent, whether it has loaded that. */
  readonly loaded = new Map<string, boolean>();
  /** Who waits for each of its answers, in order. */
  readonly owed: ((outcome: Outcome) => void)[] = [];
  readonly thread: Thread;
  /** What has become of it, if it can no longer answer. */
  end: Outcome | undefined;

  constructor(readonly number: number, readonly url: URL) {
    this.thread = host.startWorker<Answer>(url, {
      onMessage: (answer) => {
        this.owed.shift()?.(answer);
        update();
      },
      onError: (message) => {
        if (this.end) return;
        const began = members.some(({ loaded }) => [...loaded.values()].includes(true));
        dismiss(began ? { lost: message } : { unloadable: message });
        update();
      },
    });
  }

  send(order: Order, transfer: ArrayBufferLike[], then: (outcome: Outcome) => void): void {
    if (this.end) return then(this.end);
    this.thread.postMessage(order, transfer as ArrayBuffer[]);
    this.owed.push(then);
  }
}

const members: Member[] = [], tenants = new Set<Tenant>();
let timer: ReturnType<typeof setTimeout> | undefined;

/** How many workers have been started, and are still there. */
export function workerCount(): number {
  return members.length;
}

/** The first `count` workers, which stay until `tenant` leaves. New ones start from `url`. */
export function lease(tenant: Tenant, url: URL, count: number): Member[] {
  clearTimeout(timer);
  tenants.add(tenant);
  while (members.length < count) members.push(new Member(members.length + 1, url));
  return members.slice(0, count);
}

export function leave(tenant: Tenant): void {
  if (!tenants.delete(tenant)) return;
  update();
  if (tenants.size > 0) return;
  const holds = members.some(({ thread }) => thread.hold === undefined);
  timer = setTimeout(endIdleWorkers, holds ? HOLDING_IDLE_MS : IDLE_MS);
  host.unrefTimer(timer);
}

export function endIdleWorkers(): void {
  clearTimeout(timer);
  if (tenants.size === 0) dismiss({ lost: "it was idle" });
}

/** Hands out waiting jobs, and lets the process end if no answer is awaited. */
export function update(): void {
  let waits = false;
  for (const tenant of tenants) {
    tenant.dispatch();
    waits ||= tenant.waits;
  }
  for (const { thread } of members) thread.hold?.(waits);
}

/** Ends them all, so that their numbers have no gap. */
function dismiss(end: Outcome): void {
  for (const member of members.splice(0)) {
    member.end = end;
    member.thread.terminate();
    for (const then of member.owed.splice(0)) then(end);
  }
}
