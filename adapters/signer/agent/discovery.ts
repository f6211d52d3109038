import { isLive, type Job } from "../../../core/settle/job.ts";
import { afterReading, idRange, nextInTurn, type Scan, startScan, unreadIds } from "../../../core/settle/scan.ts";
import type { ChainNode } from "../chain/node.ts";
import { type Block, readBlock } from "../chain/read.ts";
import type { Desk } from "../settlement/desk.ts";

const JOBS_A_READ = 250;

interface Sighting {
  /** Oldest first. */
  readonly funded: readonly Job[];
  readonly ended: readonly number[];
  /** False while some of the kernel's jobs have not been looked at since the last complete sighting. */
  readonly isComplete: boolean;
}

/** Finds the Desk's Funded jobs by `jobCounter` and `getJob`, since public nodes serve no logs. */
export class Discovery {
  readonly #node: ChainNode;
  readonly #desk: Desk;
  #scan: Scan | undefined;
  /** Jobs that had ended in the newest block. They are forgotten once a final block agrees. */
  #ended: readonly number[] = [];
  #lastInTurn = 0;

  constructor(node: ChainNode, desk: Desk) {
    this.#node = node;
    this.#desk = desk;
  }

  /** Does a bounded amount of reading, however many jobs there are. */
  async poll(head: Block): Promise<Sighting> {
    const { kernel, address, firstJobId } = this.#desk;
    const final = await readBlock(this.#node, "finalized");
    const [count, finalCount] = (await Promise.all([kernel.jobCount(head), kernel.jobCount(final)])).map((jobs) =>
      Math.max(jobs ?? 0, firstJobId - 1),
    ) as [number, number];

    const before = this.#scan ?? startScan(finalCount);
    const unread = unreadIds(before, firstJobId, finalCount, JOBS_A_READ);
    const read = [...unread, ...this.#ended.filter((id) => id <= finalCount && before.live.includes(id))];
    const live = (await kernel.jobs(read, final)).filter((job) => isLive(job, address, final.time));
    const scan = afterReading(
      before,
      read,
      live.map(({ id }) => id),
    );
    this.#scan = scan;

    const newest = idRange(Math.max(scan.high, count - JOBS_A_READ) + 1, count);
    const watched = [...scan.live, ...idRange(Math.max(scan.high, finalCount) + 1, count - JOBS_A_READ)];
    const turn = nextInTurn(watched, this.#lastInTurn, JOBS_A_READ);
    const ids = [...new Set([...turn, ...newest])].filter((id) => id <= count).sort((a, b) => a - b);
    const jobs = await kernel.jobs(ids, head);
    this.#ended = jobs.filter((job) => !isLive(job, address, head.time)).map(({ id }) => id);

    const cameRound = turn.length === 0 || turn.includes(watched.at(-1) as number);
    const isScanned = unreadIds(scan, firstJobId, finalCount, 1).length === 0;
    // A round counts only once every job is known, so the first complete sighting has missed none.
    this.#lastInTurn = cameRound || !isScanned ? 0 : (turn.at(-1) as number);
    return {
      funded: jobs.filter((job) => job.status === "Funded" && isLive(job, address, head.time)),
      ended: [...this.#ended, ...read.filter((id) => !scan.live.includes(id))],
      isComplete: isScanned && cameRound,
    };
  }
}
