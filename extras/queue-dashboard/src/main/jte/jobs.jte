@import dev.siding.*
@import dev.siding.admin.*
@import dev.siding.internal.dashboard.*
@param PageContext context
@param Query query
@param JobState state
@param JobPage page
@template.parts.layout(context = context, title = "Jobs", body = @`
  <nav class="tabs" aria-label="States">
    @for(JobState each : JobState.values())<a href="${query.jobsWith("state", Format.state(each))}" aria-current="${each == state ? "page" : null}">${Format.state(each)}</a>@endfor
  </nav>
  <form action="jobs" class="filter">
    <input type="hidden" name="state" value="${Format.state(state)}">
    <label>Queue <input name="queue" value="${query.get("queue")}"></label>
    <label>Type <input name="type" value="${query.get("type")}" placeholder="SendWelcome"></label>
    <label>Meta <input name="meta" value="${query.get("meta")}" placeholder="tenant=acme"></label>
    <button>Filter</button>
  </form>
  @if(!query.get("error").isEmpty())<p class="note">Only those that failed with <code>${query.get("error")}</code></p>@endif
  @if(page.jobs().isEmpty())
    <p class="empty">${page.next().isPresent() ? "None match among the jobs searched so far." : "No " + Format.state(state) + " jobs match."}</p>
  @else
    @template.parts.jobTable(jobs = page.jobs())
  @endif
  @if(page.next().isPresent())<p><a class="button" rel="next" href="${query.jobsWith("after", page.next().get())}">${page.jobs().size() < 50 ? "Search further" : "Next page"}</a></p>@endif
`)
