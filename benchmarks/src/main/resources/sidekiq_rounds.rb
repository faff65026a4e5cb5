# Runs one round for each line of input, and prints its figures.
require "redis"
require "redis/connection/hiredis"
require "sidekiq"
require "sidekiq/launcher"
require "timeout"

URL, PAYLOAD = ARGV[0], ARGV[3]
WORKERS = Integer(ARGV[1])
ROUND = Integer(ARGV[2]) / 1e9
RUNS = Sidekiq::Processor::Counter.new

Redis.silence_deprecations = true
Redis.sadd_returns_boolean = false
Sidekiq.logger = Sidekiq::Logger.new($stderr, level: :warn)
Sidekiq.redis = {url: URL, size: 2 * WORKERS + 5, driver: :hiredis, network_timeout: 60}

class NoOp
  include Sidekiq::Worker
  # Nobody serves this queue. A drain starts by renaming it.
  sidekiq_options queue: "held"

  def perform(_payload) = RUNS.incr
end

class Sleep
  include Sidekiq::Worker
  ENDS = []

  def perform(_payload, millis)
    sleep millis / 1e3
    ENDS << now
  end
end

class Timed
  include Sidekiq::Worker
  WAITS = Queue.new

  def perform(_payload, millis, index, due)
    WAITS << [index, (now - due) * 1e3]
    sleep millis / 1e3
  end
end

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

def push_list(jobs) = Sidekiq::Client.push_bulk("class" => NoOp, "args" => Array.new(jobs) { [PAYLOAD] })

def push(threads, list)
  start = now
  pushers = Array.new(threads) do
    Thread.new do
      jobs = 0
      while now < start + ROUND
        list == 1 ? NoOp.perform_async(PAYLOAD) : push_list(list)
        jobs += list
      end
      jobs
    end
  end
  pushers.sum(&:value) / (now - start)
end

def drain(fewest, list)
  @workers ||= Sidekiq::Manager.new(worker_options).tap(&:start)
  jobs = [fewest, (@speed.to_f * ROUND).to_i].max
  jobs.times.each_slice(list) { |slice| push_list(slice.size) }
  start = now
  Sidekiq.redis { |redis| redis.rename("queue:held", "queue:default") }
  ran = 0
  while ran < jobs && now < start + 60
    sleep 0.001
    ran += RUNS.reset
  end
  abort "#{ran} jobs ran, of #{jobs}." unless ran == jobs
  @speed = jobs / (now - start)
end

# As SteadyDrain.java.
def steady_drain(round_nanos, list, millis, backlog, warm_ups, rounds)
  backlog.times.each_slice(list) do |slice|
    Sidekiq::Client.push_bulk("class" => Sleep, "args" => Array.new(slice.size) { [PAYLOAD, millis] })
  end
  Sidekiq::Manager.new(worker_options).start
  boundaries = [0, *[round_nanos / 1e9] * (warm_ups + rounds)].map do |seconds|
    sleep seconds
    index = (Sleep::ENDS.size / WORKERS + 1) * WORKERS
    Timeout.timeout(60) { sleep 0.005 until Sleep::ENDS[index] }
    index
  end
  rates = boundaries.each_cons(2).map { |first, last| (last - first) / (Sleep::ENDS[last] - Sleep::ENDS[first]) }
  percentile(rates.drop(warm_ups), 50)
end

# As OpenLoop.java.
def open_loop(pushers, millis, interval_nanos, warm_up_jobs, jobs)
  Sidekiq::Manager.new(worker_options).start
  pushes = Queue.new
  pushers.times { Thread.new { loop { Timed.perform_async(PAYLOAD, millis, *pushes.pop) } } }
  start = now
  jobs.times do |index|
    due = start + index * interval_nanos / 1e9
    sleep [due - now, 0].max
    pushes << [index, due]
  end
  waits = Timeout.timeout(60) { Array.new(jobs) { Timed::WAITS.pop } }.sort.drop(warm_up_jobs).map(&:last)
  "#{percentile(waits, 50)} #{percentile(waits, 99)}"
end

def percentile(values, percent)
  sorted = values.sort
  index = (sorted.size - 1) * percent / 100.0
  sorted[index.floor] + (sorted[index.ceil] - sorted[index.floor]) * (index % 1)
end

def worker_options
  options = Sidekiq.options.merge(concurrency: WORKERS, queues: ["default"], strict: true)
  options.merge(fetch: Sidekiq::BasicFetch.new(options))
end

$stdout.sync = true
puts "ready"
$stdin.each_line do |line|
  round, *sizes = line.split
  puts send(round, *sizes.map { |size| Integer(size) })
end
