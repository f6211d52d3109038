export interface View {
  readonly title: string;
  readonly element: HTMLElement;
  /** Brings the view up to date with the service's policy. */
  refresh(): void;
  /** Called every second while the view is shown. */
  tick(): void;
  /** Takes a file that was dropped outside any box. */
  drop?(file: File): void;
}
