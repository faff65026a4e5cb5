@import dev.siding.*
@import dev.siding.internal.dashboard.*
@param java.util.List<JobInfo> jobs
<table>
  <thead><tr><th>Job</th><th>Arguments</th><th>Queue</th><th class="number">Attempts</th><th class="number">When</th></tr></thead>
  <tbody>
  @for(JobInfo job : jobs)
    <tr>
      <th scope="row"><a href="${Query.link("job", "id", job.id())}">${Format.type(job.type())}</a> <small class="id">${job.id()}</small></th>
      <td class="wide">
        <code>${Format.brief(job.arguments())}</code>
        @if(!job.errors().isEmpty() && job.state() != JobState.SUCCEEDED)<small class="bad">${Format.brief(job.errors().get(job.errors().size() - 1).message())}</small>@endif
        @if(job.progress().isPresent() && job.state() == JobState.RUNNING)<progress aria-label="Progress" value="${job.progress().get().done()}" max="${job.progress().get().total()}"></progress>@endif
      </td>
      <td data-label="Queue">${job.queue()}</td>
      <td data-label="Attempts" class="number">${job.attempts()}</td>
      <td class="number">@template.parts.time(at = Format.timeOf(job))</td>
    </tr>
  @endfor
  </tbody>
</table>
