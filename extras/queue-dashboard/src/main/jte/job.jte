@import dev.siding.*
@import dev.siding.internal.dashboard.*
@param PageContext context
@param JobInfo job
@param String why
@template.parts.layout(context = context, title = Format.type(job.type()), body = @`
  <p class="why"><span class="badge ${Format.state(job.state())}">${Format.state(job.state())}</span> ${why}</p>
  <div class="actions">
    @if(job.state() == JobState.DEAD || job.state() == JobState.CANCELLED || job.state() == JobState.SCHEDULED)
      @template.parts.button(context = context, action = "retry", id = job.id(), label = job.state() == JobState.SCHEDULED ? "Run now" : "Retry")
    @endif
    @if(!job.state().hasEnded())@template.parts.button(context = context, action = "cancel", id = job.id(), label = "Cancel")@endif
    @if(job.state() != JobState.RUNNING)@template.parts.button(context = context, action = "delete", id = job.id(), label = "Delete", confirm = "Delete this job for good")@endif
  </div>
  <dl>
    <dt>Id</dt><dd class="id">${job.id()}</dd>
    <dt>Class</dt><dd><code>${job.type()}</code></dd>
    <dt>Queue</dt><dd>${job.queue()}, at priority ${job.options().priority()}</dd>
    <dt>Pushed</dt><dd>@template.parts.time(at = job.pushedAt())</dd>
    <dt>Due</dt><dd>@template.parts.time(at = job.dueAt())</dd>
    @if(job.startedAt().isPresent())<dt>Started</dt><dd>@template.parts.time(at = job.startedAt().get())</dd>@endif
    @if(job.endedAt().isPresent())<dt>Ended</dt><dd>@template.parts.time(at = job.endedAt().get())</dd>@endif
    <dt>Attempts</dt><dd>${job.attempts()}</dd>
    @if(job.progress().isPresent())
      !{JobInfo.Progress progress = job.progress().get();}
      <dt>Progress</dt><dd><progress aria-label="Progress" value="${progress.done()}" max="${progress.total()}"></progress> ${Format.number(progress.done())} of ${Format.number(progress.total())}</dd>
    @endif
    @if(job.result().isPresent())<dt>Result</dt><dd><code>${job.result().get()}</code></dd>@endif
    @if(job.options().unique().isPresent())<dt>Unique</dt><dd>${job.options().unique().get()}</dd>@endif
    @if(job.options().coalesce().isPresent())<dt>Coalesce</dt><dd>${job.options().coalesce().get()}</dd>@endif
    @for(String key : job.options().ordered())<dt>Ordered</dt><dd>${key}</dd>@endfor
    @for(var limit : job.options().concurrency().entrySet())<dt>Concurrency</dt><dd>${limit.getKey()}: ${limit.getValue()} at a time</dd>@endfor
    @for(var rate : job.options().rates().entrySet())<dt>Rate</dt><dd>${rate.getKey()}: ${rate.getValue().permits()} in ${Format.duration(rate.getValue().per())}</dd>@endfor
    @if(!job.options().afterIds().isEmpty())
      <dt>After</dt><dd>@for(String id : job.options().afterIds().stream().limit(20).toList())@template.parts.jobLink(id = id) @endfor${job.options().afterIds().size() > 20 ? "and more" : ""}</dd>
    @endif
    @if(job.options().batch().isPresent())<dt>Batch</dt><dd><a class="id" href="batches#${job.options().batch().get()}">${job.options().batch().get()}</a></dd>@endif
    @for(var meta : job.meta().entrySet())<dt><code>${meta.getKey()}</code></dt><dd>${meta.getValue()}</dd>@endfor
  </dl>
  <h2>Arguments</h2>
  <pre tabindex="0">${job.arguments()}</pre>
  @if(!job.errors().isEmpty())
    <h2>Failed attempts</h2>
    @for(int i = job.errors().size() - 1; i >= 0; i--)
      !{JobInfo.FailedAttempt error = job.errors().get(i);}
      <details class="card" open="${i == job.errors().size() - 1}">
        <summary>Attempt ${error.attempt()}, @template.parts.time(at = error.at()): <span class="bad">${Format.type(error.type())}</span> ${Format.brief(error.message())}</summary>
        <pre class="trace" tabindex="0">${error.stackTrace().isEmpty() ? error.type() + ": " + error.message() : error.stackTrace()}</pre>
      </details>
    @endfor
  @endif
`)
