@import dev.siding.admin.*
@import dev.siding.internal.dashboard.*
@param PageContext context
@param DeadGroups dead
@template.parts.layout(context = context, title = "Dead jobs", body = @`
  @if(dead.groups().isEmpty())<p class="empty">No job is dead.</p>@endif
  @if(!dead.groups().isEmpty())<p class="note">Errors that differ only in numbers, shown as #, are one group.</p>@endif
  @if(!dead.complete())<p class="note">The groups and counts are from the newest ${Format.number(dead.sampled())} dead jobs. Retry and delete act on the whole group, however large.</p>@endif
  @for(DeadGroups.Group group : dead.groups())
    <section class="card group">
      <div>
        <h2><a href="${Query.link("jobs", "state", "dead", "type", group.type(), "error", group.error())}">${Format.number(group.count())}${dead.complete() ? "" : "+"} × ${Format.type(group.type())}</a></h2>
        <code class="bad">${group.error()}</code>
        <small>Latest: @template.parts.jobLink(id = group.newest().id()), @template.parts.time(at = Format.timeOf(group.newest()))</small>
      </div>
      <div class="actions">
        @template.parts.button(context = context, action = "retry-all", id = group.type(), error = group.error(), label = "Retry all")
        @template.parts.button(context = context, action = "delete-all", id = group.type(), error = group.error(), label = "Delete all", confirm = "Delete them for good")
      </div>
    </section>
  @endfor
`)
