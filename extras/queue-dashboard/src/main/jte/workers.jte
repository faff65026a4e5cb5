@import dev.siding.*
@import dev.siding.admin.*
@import dev.siding.internal.dashboard.*
@import java.util.List
@param PageContext context
@param List<WorkerInfo> workers
@param JobPage running
@template.parts.layout(context = context, title = "Workers", body = @`
  @if(workers.isEmpty())<p class="empty">No process with workers is running.</p>@endif
  @if(running.next().isPresent())<p class="note">Only the ${running.jobs().size()} longest-running jobs are shown.</p>@endif
  @for(WorkerInfo worker : workers)
    !{List<JobInfo> its = running.jobs().stream().filter(job -> job.worker().equals(java.util.Optional.of(worker.id()))).toList();}
    <section>
      <h2>${worker.process().isEmpty() ? worker.id() : worker.process()}@if(worker.lost()) <span class="badge dead">lost</span>@endif</h2>
      <p class="note">${worker.threads()} ${worker.threads() == 1 ? "thread" : "threads"}. Queues: ${worker.queues()}. Heard from ${Format.duration(worker.silentFor())} ago.</p>
      @if(its.isEmpty())<p class="empty">Idle.</p>@else @template.parts.jobTable(jobs = its) @endif
    </section>
  @endfor
`)
