# Two machines that register in the node pool "web". Apply it with: drover fleet apply examples/fleet.hcl
node_pool "blue" {
  replicas = 2
  joins    = "web"
  provider = "process"

  resources {
    cpu    = 2000
    memory = 2048
  }
}
